from maintenance.admin import losses, orders, programme, schedules, storms, visits

__all__ = ["losses", "orders", "programme", "schedules", "storms", "visits"]
