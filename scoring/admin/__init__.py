from scoring.admin import cases, flags, joints, rules, runs, sections, trained_models

__all__ = ["cases", "flags", "joints", "rules", "runs", "sections", "trained_models"]
