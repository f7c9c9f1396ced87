"""Rebuilding the risk list as it would have stood on a past day, and comparing it with the failures that followed."""
