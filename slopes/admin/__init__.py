from slopes.admin import custom_fields, districts, documents, evidence, failures, materials, register, roads

__all__ = ["custom_fields", "districts", "documents", "evidence", "failures", "materials", "register", "roads"]
