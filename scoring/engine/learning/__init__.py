"""Estimators of the five papers, the monotone model in use, and their evaluation."""
