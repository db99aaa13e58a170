"""What imported posts and labels become."""
