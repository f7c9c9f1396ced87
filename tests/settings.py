"""Settings for the test suite."""
