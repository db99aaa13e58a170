"""Running an installation: backups, logs, and what people see when the database or the disk fails."""
