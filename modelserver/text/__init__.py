"""Tokens, spans, BIO tags, names and masking."""
