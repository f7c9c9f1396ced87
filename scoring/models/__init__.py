from scoring.models.backtests import Backtest
from scoring.models.flags import Flag
from scoring.models.learning import Case, TrainedModel
from scoring.models.required import RequiredFactor
from scoring.models.runs import Run, RunChunk, RunError
from scoring.models.scores import Basis, Score, ScoreChange
from scoring.models.screening import ScreeningRule
from scoring.models.sheets import CalculationSheet
from scoring.models.solutions import LongAnswer, Solution

__all__ = [
    "Backtest",
    "Basis",
    "CalculationSheet",
    "Case",
    "Flag",
    "LongAnswer",
    "RequiredFactor",
    "Run",
    "RunChunk",
    "RunError",
    "Score",
    "ScoreChange",
    "ScreeningRule",
    "Solution",
    "TrainedModel",
]
