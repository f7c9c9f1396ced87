"""A slope's state and the rules in, a verdict out. Nothing here reads the database or the clock."""
