"""The installation as a whole: serving, the home pages and the demo."""
