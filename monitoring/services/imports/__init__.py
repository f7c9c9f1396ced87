"""Reading the instruments and readings tables. monitoring/tables.py declares them."""
