"""Limit equilibrium. Only `kernel`, and what imports it, loads numba."""
