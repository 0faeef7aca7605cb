"""Predictions, turned into EMR and TAG."""
