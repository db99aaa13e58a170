"""Linking mentions to toponyms, in three phases."""
