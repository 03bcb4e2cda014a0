"""The self-contained page of an outlook, made from the outlook's own files."""
