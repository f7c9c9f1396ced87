"""Django's PostgreSQL backend, made to give up on a server that hangs, and to work behind a connection pooler."""
