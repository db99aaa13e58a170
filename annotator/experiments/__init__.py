"""The papers' experiments on a release, by command or from its page."""
