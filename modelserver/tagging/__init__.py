"""The models that find mentions, their training, and the choice of posts to label."""
