"""Reading files of posts and labels, and storing them."""
