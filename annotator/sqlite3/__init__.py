"""The database backend that `settings` names for SQLite."""
