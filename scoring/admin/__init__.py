from scoring.admin import cases, flags, rules, runs, sections, trained_models

__all__ = ["cases", "flags", "rules", "runs", "sections", "trained_models"]
