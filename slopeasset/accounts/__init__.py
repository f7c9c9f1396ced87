"""Users, roles, scoping, tokens and sign-in."""
