"""What imported links become."""
