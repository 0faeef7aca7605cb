"""Diff, log and show."""
