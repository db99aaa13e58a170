"""Immutable, citable exports of a project."""
