"""A simulated network, for the demo and the benchmarks. No real slope, person or price is in it."""
