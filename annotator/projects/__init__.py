"""Projects, their types, events and members, and signing in."""
