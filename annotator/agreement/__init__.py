"""How far annotators agree, in labelling and in phase 1 of linking. Its page is in `dashboards`."""
