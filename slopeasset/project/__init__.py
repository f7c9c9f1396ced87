"""The only package that knows every app: settings, addresses, workers and the command."""
