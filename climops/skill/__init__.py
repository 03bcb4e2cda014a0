"""Hindcasts, scores and blending, shared by every product."""
