from slopes.admin import districts, documents, evidence, register

__all__ = ["districts", "documents", "evidence", "register"]
