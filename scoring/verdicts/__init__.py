"""The rules that turn a slope's records into a verdict. Nothing here writes to the database."""
