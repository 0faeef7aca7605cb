"""Normalisation, numbers, dates and units."""
