"""The transfer-coefficient method: each block hands the thrust that it cannot hold to the block below."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability.units import Cohesion, Force, FrictionAngle, Inclination, Range, Share, Size

Form = Literal["transfer_implicit", "transfer_explicit"]
FORMS: tuple[Form, ...] = get_args(Form)
TRIAL_FACTORS = np.geomspace(1e-3, 1e3, 61).tolist()
HALVINGS = 40


class Block(NamedTuple):
    driving: float
    resisting: float
    # The coefficient that carries thrust into this block is `carried - lost`. The implicit form divides `lost` by F.
    carried: float = 1.0
    lost: float = 0.0

    def coefficient(self, form: Form, fos: float) -> float:
        return max(self.carried - self.lost / (fos if form == "transfer_implicit" else 1), 0.0)


def bent_block(driving: float, resisting: float, bend: float, friction: float) -> Block:
    """A block whose base is `bend` radians flatter than the one above, and has a tan φ of `friction`."""
    return Block(driving, resisting, math.cos(bend), math.sin(bend) * friction)


def thrusts(blocks: Sequence[Block], form: Form, fos: float) -> list[float]:
    """The thrust left at the foot of each block, from the top down, if the slide is to have this factor."""
    found, thrust = [], 0.0
    for block in blocks:
        unheld = block.driving - block.resisting / fos
        if form == "transfer_explicit":
            unheld *= fos
        # Blocks cannot pull on each other, so a negative thrust is passed on as none.
        thrust = max(thrust, 0.0) * block.coefficient(form, fos) + unheld
        found.append(thrust)
    return found


def transfer_fos(blocks: Sequence[Block], form: Form) -> float:
    """The least factor that leaves a thrust at the toe. Infinite if none does."""

    def pushes(fos: float) -> bool:
        return thrusts(blocks, form, fos)[-1] > 0

    if pushes(TRIAL_FACTORS[0]):
        return 0.0
    for low, high in pairwise(TRIAL_FACTORS):
        if pushes(high):
            for _ in range(HALVINGS):
                middle = (low + high) / 2
                low, high = (low, middle) if pushes(middle) else (middle, high)
            return low
    return math.inf


@dataclass(frozen=True)
class GivenBlock:
    """Either its weight, dip, length and strength, or the forces that follow from them."""

    weight: Force | None = None
    dip: Inclination | None = None
    length: Size | None = None
    cohesion: Cohesion | None = None
    friction_angle: FrictionAngle | None = None
    uplift: Force = 0.0
    driving: Annotated[float, Range(-1e9, 1e9)] | None = None
    resisting: Force | None = None
    coefficient: Annotated[float, Range(0, 2)] | None = None


@dataclass(frozen=True)
class TransferProblem:
    blocks: Annotated[tuple[GivenBlock, ...], Range(1, 200)]  # from the top down
    method: Form = "transfer_implicit"
    design_factor: Annotated[float, Range(0.1, 10)] | None = None
    kh: Share = 0.0


def blocks_of(problem: TransferProblem) -> list[Block]:
    if any(block.driving is not None or block.resisting is not None for block in problem.blocks):
        return [_by_forces(block, number, problem) for number, block in enumerate(problem.blocks, 1)]
    blocks: list[Block] = []
    dip_above = None
    for number, block in enumerate(problem.blocks, 1):
        weight, length, cohesion, angle = block.weight, block.length, block.cohesion, block.friction_angle
        if weight is None or block.dip is None or length is None or cohesion is None or angle is None:
            message = gettext_noop("Block %(number)s needs a weight, dip, length, cohesion and friction_angle.")
            raise EngineError(message, number=number)
        dip, friction = math.radians(block.dip), math.tan(math.radians(angle))
        driving = weight * (math.sin(dip) + problem.kh * math.cos(dip))
        normal = weight * (math.cos(dip) - problem.kh * math.sin(dip)) - block.uplift
        bend = 0.0 if dip_above is None else dip_above - dip
        blocks.append(bent_block(driving, cohesion * length + max(normal, 0) * friction, bend, friction))
        dip_above = dip
    return blocks


def _by_forces(block: GivenBlock, number: int, problem: TransferProblem) -> Block:
    if problem.method != "transfer_explicit" or problem.kh or block.uplift:
        raise EngineError(gettext_noop("Blocks given as forces need transfer_explicit, with no kh or uplift."))
    if block.driving is None or block.resisting is None or (number > 1 and block.coefficient is None):
        message = gettext_noop("Block %(number)s needs driving and resisting, and below the first a coefficient.")
        raise EngineError(message, number=number)
    return Block(block.driving, block.resisting, block.coefficient or 0.0)
