"""Background work. Its state lives in our table; the broker only wakes a worker."""
