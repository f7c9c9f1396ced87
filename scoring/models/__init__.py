from scoring.models.backtests import Backtest
from scoring.models.flags import Flag
from scoring.models.learning import Case, TrainedModel
from scoring.models.runs import Run, RunChunk, RunError
from scoring.models.scores import Basis, Score, ScoreChange
from scoring.models.screening import ScreeningRule

__all__ = [
    "Backtest",
    "Basis",
    "Case",
    "Flag",
    "Run",
    "RunChunk",
    "RunError",
    "Score",
    "ScoreChange",
    "ScreeningRule",
    "TrainedModel",
]
