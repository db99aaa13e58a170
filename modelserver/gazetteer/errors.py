class BadGazetteerFile(Exception):
    """A dump or an extract cannot be read. The text is for the person who gave the file."""
