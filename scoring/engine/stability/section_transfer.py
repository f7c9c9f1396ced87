"""The transfer-coefficient method on a section's bent slip. Each straight part of the slip is one block."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scoring.engine.stability.method import Analysis, Slice, Slip
from scoring.engine.stability.section import Section
from scoring.engine.stability.slices import slices_of
from scoring.engine.stability.transfer import Block, Form, bent_block, thrusts, transfer_fos
from scoring.engine.stability.views import caveats, polyline_slips

STRAIGHT = 0.05  # degrees: a smaller bend is only rounding
SUPPORT_ROUNDS = 12


class Residual(NamedTuple):
    """One block, and the thrust that is left at its foot."""

    foot: float  # x
    dip: float
    weight: float
    driving: float
    resisting: float
    thrust: float
    friction_angle: float  # at its top, where the thrust from above is turned


@dataclass(frozen=True)
class TransferMethod:
    """A section that names it is solved by it alone. Any other with a given polyline has it `beside_spencer`.

    It is too high at sharp bends, so there it can only lower the factor. It has no search of its own, and on the slip
    that Spencer's search happens to find its factor is too unsteady to score by.
    """

    form: Form
    beside_spencer: bool = False

    def applies(self, section: Section) -> bool:
        if section.method:
            return section.method == self.form
        # A bar ties the blocks together. This method lets them part, and so finds a block at the face unheld.
        return self.beside_spencer and bool(section.polyline) and not section.anchors

    def solve(self, section: Section, seismic: bool = False) -> Analysis:
        found = ((fos_on(section, slip, seismic, self.form), slip) for slip in polyline_slips(section))
        solved = (each for each in found if math.isfinite(each[0]))
        unsolved = math.nan if section.method else math.inf  # Spencer's answer then stands
        fos, slip = min(solved, key=lambda each: each[0], default=(unsolved, None))
        return Analysis(self.form, fos, slip, caveats(section, slip))


def fos_on(section: Section, slip: Slip, seismic: bool, form: Form) -> float:
    parts = _straight_parts(slices_of(section, slip, seismic))
    if not parts:
        return math.nan
    fos = transfer_fos(_blocks(parts, math.inf), form)
    # The friction that a passive support adds depends on the factor itself, so it is found in rounds.
    if any(row.passive_vertical or row.passive_horizontal for part in parts for row in part):
        for _ in range(SUPPORT_ROUNDS):
            fos = fos and transfer_fos(_blocks(parts, fos), form)
    return fos


def residuals(section: Section, slip: Slip, seismic: bool, form: Form, required: float) -> list[Residual]:
    """From the top down: what piles at the foot of each block must hold, for the slide to have the required factor."""
    parts = _straight_parts(slices_of(section, slip, seismic))
    blocks = _blocks(parts, required)
    return [
        Residual(
            slip.sign * min(slip.sign * row.x - row.width / 2 for row in part),
            part[0].base_angle,
            sum(row.weight for row in part),
            block.driving,
            block.resisting,
            thrust,
            part[0].friction_angle,
        )
        for part, block, thrust in zip(parts, blocks, thrusts(blocks, form, required), strict=True)
    ]


def _straight_parts(rows: Sequence[Slice]) -> list[list[Slice]]:
    parts: list[list[Slice]] = []
    for row in (row for row in rows if row.width):
        if not parts or abs(row.base_angle - parts[-1][0].base_angle) > STRAIGHT:
            parts.append([])
        parts[-1].append(row)
    # A force at one point, such as a bar's, is a row of no width. It joins the block that it acts on.
    for row in (row for row in rows if parts and not row.width):
        gaps = [min(abs(each.x - row.x) - each.width / 2 for each in part) for part in parts]
        parts[gaps.index(min(gaps))].append(row)
    return parts


def _blocks(parts: list[list[Slice]], fos: float) -> list[Block]:
    blocks, dip_above = [], math.radians(parts[0][0].base_angle) if parts else 0.0
    for part in parts:
        dip = math.radians(part[0].base_angle)
        sine, cosine = math.sin(dip), math.cos(dip)
        driving = resisting = 0.0
        for row in part:
            down, friction = row.weight + row.vertical, math.tan(math.radians(row.friction_angle))
            normal = down * cosine - row.horizontal * sine - row.pore_pressure * row.base_length
            normal += (row.passive_vertical * cosine - row.passive_horizontal * sine) / fos
            driving += down * sine + row.horizontal * cosine
            resisting += row.cohesion * row.base_length + normal * friction
            resisting -= row.passive_vertical * sine + row.passive_horizontal * cosine
        friction_at_bend = math.tan(math.radians(part[0].friction_angle))
        blocks.append(bent_block(driving, max(resisting, 0.0), dip_above - dip, friction_at_bend))
        dip_above = dip
    return blocks
