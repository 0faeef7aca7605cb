"""The stages, chained by `refresh` or by a DVC project."""
