from slopes.admin import districts, evidence, register

__all__ = ["districts", "evidence", "register"]
