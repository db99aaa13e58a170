"""Who works on what: leases on numbered slots, for labelling, review and linking alike."""
