"""Jointed rock: the stereonet's checks, and the factors of slabs and wedges."""
