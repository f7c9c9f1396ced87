from monitoring.admin import alarms, instruments, rain, storms

__all__ = ["alarms", "instruments", "rain", "storms"]
