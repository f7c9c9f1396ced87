from scoring.models.flags import Cause, Flag
from scoring.models.runs import Run, RunChunk, RunError
from scoring.models.scores import Basis, Score, ScoreChange, Tier
from slopeasset.discovery import import_submodules

__all__ = ["Basis", "Cause", "Flag", "Run", "RunChunk", "RunError", "Score", "ScoreChange", "Tier"]

import_submodules(__name__)
