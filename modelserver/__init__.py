"""Text, measures and models. Imports neither Django nor `annotator`."""
