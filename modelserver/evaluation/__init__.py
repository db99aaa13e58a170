"""Measures, agreement and intervals."""
