"""Dashboards and agreement. Nothing here changes the corpus."""
