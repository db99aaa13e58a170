"""Seeing how a project stands, and changing it as it runs."""
