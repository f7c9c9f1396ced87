from slopes.admin import districts, documents, evidence, failures, register, roads

__all__ = ["districts", "documents", "evidence", "failures", "register", "roads"]
