"""The pages and endpoints where people label, review and link."""
