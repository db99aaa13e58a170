"""The migrations of apps that were merged into others. Databases and backups still record them under these names."""
