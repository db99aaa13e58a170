"""Crowd studies, check questions, and how reliable each person is."""
