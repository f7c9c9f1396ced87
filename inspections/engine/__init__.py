"""Numbers in, numbers out. Nothing here imports Django."""
