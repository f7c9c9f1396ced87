from maintenance.admin import forecasts, losses, multi_year, orders, programme, schedules, storms, visits

__all__ = ["forecasts", "losses", "multi_year", "orders", "programme", "schedules", "storms", "visits"]
