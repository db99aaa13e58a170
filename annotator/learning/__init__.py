"""Models that learn from decided items and pre-annotate the rest."""
