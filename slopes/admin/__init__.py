from slopes.admin import custom_fields, districts, documents, evidence, failures, register, roads

__all__ = ["custom_fields", "districts", "documents", "evidence", "failures", "register", "roads"]
