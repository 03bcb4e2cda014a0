"""File formats, whoever delivers them."""
