from maintenance.admin import orders, programme, storms, visits

__all__ = ["orders", "programme", "storms", "visits"]
