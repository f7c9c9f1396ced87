from maintenance.admin import losses, orders, programme, storms, visits

__all__ = ["losses", "orders", "programme", "storms", "visits"]
