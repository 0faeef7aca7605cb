"""Readers for evaluation tools' logs."""
