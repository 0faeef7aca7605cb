"""The review queue, sheets and decisions."""
