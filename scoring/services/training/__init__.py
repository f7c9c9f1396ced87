"""Training, storing and promoting models."""
