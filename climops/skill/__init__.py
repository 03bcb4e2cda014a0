"""Hindcasts, scores, blending and verification, shared by every product."""
