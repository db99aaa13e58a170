"""Marking place mentions, consensus and review."""
