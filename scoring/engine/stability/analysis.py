"""The one entry to the methods of analysis."""

import math
from functools import lru_cache

from scoring.engine.stability import bishop

# A slope of one soil and one face is Bishop's alone, and he takes them in batches.
from scoring.engine.stability.bishop import simple_fos, warm_up
from scoring.engine.stability.method import Analysis, Method
from scoring.engine.stability.section import Section

__all__ = ["analyse", "simple_fos", "warm_up"]

METHODS: tuple[Method, ...] = (bishop,)


@lru_cache(maxsize=512)
def analyse(section: Section, seismic: bool = False) -> Analysis:
    """The lowest factor of the methods that apply. A failed search governs, so that no other result hides it."""
    found = (method.solve(section, seismic) for method in METHODS if method.applies(section))
    return min(found, key=lambda analysis: -math.inf if math.isnan(analysis.fos) else analysis.fos)
