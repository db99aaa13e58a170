"""An admin's actions that reach into several apps."""
