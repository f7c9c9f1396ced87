from scoring.admin import cases, checklist, flags, joints, rules, runs, sections, trained_models

__all__ = ["cases", "checklist", "flags", "joints", "rules", "runs", "sections", "trained_models"]
