"""The rules that a release must pass, and the values that are held back."""
