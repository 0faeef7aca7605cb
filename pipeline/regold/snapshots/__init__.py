"""The snapshot format and store."""
