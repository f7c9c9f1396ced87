from maintenance.admin import forecasts, losses, orders, programme, schedules, storms, visits

__all__ = ["forecasts", "losses", "orders", "programme", "schedules", "storms", "visits"]
