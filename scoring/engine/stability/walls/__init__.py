"""Gravity and cantilever walls: alone, and as elements of a section."""
