"""Looking over a whole project, and changing it as it runs."""
