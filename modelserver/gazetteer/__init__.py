"""Place data: its sources, its index, search, and the same-place rule."""
