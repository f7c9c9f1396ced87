from maintenance.admin import orders, programme, visits

__all__ = ["orders", "programme", "visits"]
