"""One pipeline for every table: file → pages → sheet → rows → store, and queryset → file.

An app declares its tables in its own `tables.py`, and registers them. docs/development.md shows how.
"""
