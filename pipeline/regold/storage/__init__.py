"""Atomic files, caches and cache directories."""
