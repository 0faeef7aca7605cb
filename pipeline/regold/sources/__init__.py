"""Sources of dated documents."""
