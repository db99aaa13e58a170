"""Posts, their mentions, and the record of their imports."""
