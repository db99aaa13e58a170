"""Finding toponyms: the offline gazetteer, loaded files, Nominatim and pins."""
