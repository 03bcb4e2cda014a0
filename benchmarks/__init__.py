"""Measurements of skill and speed. `docs/skill.md` and `docs/speed.md` give their commands and results."""
