from inspections.admin import inspections, urgent_reports

__all__ = ["inspections", "urgent_reports"]
