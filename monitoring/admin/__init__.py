from monitoring.admin import alarms, instruments, storms

__all__ = ["alarms", "instruments", "storms"]
