"""Tasks, answers and decisions. Only this app changes them."""
