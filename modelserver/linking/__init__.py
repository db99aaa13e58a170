"""Choosing the toponym that a mention means."""
