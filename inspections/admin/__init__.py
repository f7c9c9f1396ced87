from inspections.admin import inspections, new_slopes, urgent_reports

__all__ = ["inspections", "new_slopes", "urgent_reports"]
