"""Cross-sections for people: editing one, and studying a slope on request."""
