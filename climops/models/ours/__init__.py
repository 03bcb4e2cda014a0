"""The models designed for climops."""
