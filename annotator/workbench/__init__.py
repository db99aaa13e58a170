"""What the label, review and link pages share: a person's own answers, and the guidelines panel."""
