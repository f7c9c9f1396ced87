from slopes.admin import evidence, register

__all__ = ["evidence", "register"]
