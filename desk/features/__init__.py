"""Slopes, failures and instruments as live map layers: OGC API – Features, Part 1."""
