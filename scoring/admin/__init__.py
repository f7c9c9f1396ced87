from scoring.admin import backtests, cases, checklist, flags, joints, rules, runs, sections, sheets, trained_models

__all__ = [
    "backtests",
    "cases",
    "checklist",
    "flags",
    "joints",
    "rules",
    "runs",
    "sections",
    "sheets",
    "trained_models",
]
