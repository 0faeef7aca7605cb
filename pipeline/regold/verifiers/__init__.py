"""Verifiers, which read the current answer from an evidence context."""
