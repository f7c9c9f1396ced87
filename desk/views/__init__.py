"""The managers' pages, a module each. desk/admin.py gives them their addresses."""
