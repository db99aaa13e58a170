"""From files to checked rows. Nothing here touches the database; `reader.Reader` is the way in."""
