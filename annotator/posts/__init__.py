"""Posts, their accepted mentions, and import."""
