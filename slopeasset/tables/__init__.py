"""One pipeline for every table: file → pages → sheet → rows → store, and queryset → file.

An app declares its tables in its own `tables.py`. docs/tables.md shows how.
"""
