"""The works programme: which proposals a budget should fund, and raising their work orders."""

import hashlib
import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from maintenance.choices import Funding
from maintenance.engine import knapsack
from maintenance.models import Programme, WorkOrder
from maintenance.models.measures import MOST_MONEY
from maintenance.services import finding_out, ordering, selection
from maintenance.services.proposals import propose
from maintenance.services.sites import Proposal
from scoring.models import Flag
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopes.models import District, Route

COLUMNS = {
    "code": gettext_lazy("code"),
    "measure": gettext_lazy("measure"),
    "cost": gettext_lazy("estimated cost"),
    "risk_reduction": gettext_lazy("risk removed"),
    "funded": gettext_lazy("funded"),
}
# The assessment list may hold the whole register, so it is read only until this many slopes have gone unfunded.
MOST_PASSED_OVER = 1000
# Of the budget. The rest is kept back while the cost of some must-do item is not known.
SHARE_WHILE_MUST_DO_UNPRICED = Decimal("0.1")


class PlanItem(NamedTuple):
    proposal: Proposal
    outcome: Funding
    must_do: bool

    @property
    def funded(self) -> bool:
        return self.outcome in (Funding.MUST_DO, Funding.FUNDED)


@dataclass
class Plan:
    budget: Decimal
    items: list[PlanItem]  # the works and then the finding out, each in the risk list's order
    must_do_cost: Decimal
    bound: int  # no programme within the budget, with the same must-do items and sum set aside, removes more risk
    worst_first_reduction: int
    pinned: list[knapsack.Chain]
    optional: list[knapsack.Chain]
    is_cut_short: bool  # the assessment list goes on past the last item

    @cached_property
    def funded(self) -> list[Proposal]:
        return [item.proposal for item in self.items if item.funded]

    @property
    def cost(self) -> Decimal:
        return _cost_of(self.funded)

    @property
    def risk_reduction(self) -> int:
        return sum(proposal.risk_reduction for proposal in self.funded)

    @cached_property
    def finding_out(self) -> list[Proposal]:
        """Those of the funded that answer a doubt."""
        return [proposal for proposal in self.funded if proposal.finds_out]

    @property
    def finding_out_cost(self) -> Decimal:
        return _cost_of(self.finding_out)

    @property
    def risk_in_doubt(self) -> int:
        """The present risk of the slopes that would be looked at. Looking removes none of it."""
        return sum(proposal.site.risk for proposal in self.finding_out)

    @property
    def fingerprint(self) -> str:
        """Changes if what would be ordered changes, so that nobody accepts a programme that they have not seen."""
        funded = [
            (one.site.id, one.flag_id, [(line.need, str(line.cost)) for line in one.lines]) for one in self.funded
        ]
        return hashlib.sha256(repr(funded).encode()).hexdigest()[:16]

    def rows(self) -> list[tuple]:
        """The plan under `COLUMNS`."""
        # Wording is slow, and most slopes call for the same few measures.
        titles: dict[tuple[object, ...], str] = {}
        rows = []
        for item in self.items:
            one = item.proposal
            key = (one.is_example, *((line.need, line.measure) for line in one.lines))
            if key not in titles:
                titles[key] = _("%(measure)s (example price)") % {"measure": one.title} if one.is_example else one.title
            cost = None if one.cost is None else float(one.cost)
            rows.append((one.site.code, titles[key], cost, one.risk_reduction, item.funded))
        return rows

    @property
    def why_unspent(self) -> str:
        """Blank if all the money is spent, and buys something."""
        if self.funded and self.cost == self.budget:
            return ""
        outcomes = {item.outcome for item in self.items}
        if not self.items:
            why = _("No slope here calls for anything that is not in hand or awaiting review.")
        elif self.must_do_cost > self.budget:
            why = _("It covers no further must-do item, and nothing else may go before those.")
        elif _has_unpriced_must_do(self.items):
            why = _("Some must-do work has no price yet, so finding out may take only a tenth of the budget.")
        elif Funding.UNFUNDED in outcomes:
            why = _("It does not cover the next item of any slope listed.")
        elif outcomes & {Funding.UNPRICED, Funding.DEFERRED}:
            why = _("Every item that is left is unpriced or deferred.")
        elif self.finding_out:
            why = _("All that is called for now is funded. What is found out may call for more, so plan again then.")
        else:
            why = _("All that is called for now is funded.")
        return _("%(left)s is not spent. %(why)s") % {"left": f"{self.budget - self.cost:,.2f}", "why": why}

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.must_do_cost > self.budget:
            text = _(
                "The must-do items alone cost %(cost)s, which passes the budget by %(excess)s. "
                "They are funded worst first as far as the money goes, and nothing else is."
            )
            found.append(
                text % {"cost": f"{self.must_do_cost:,.2f}", "excess": f"{self.must_do_cost - self.budget:,.2f}"}
            )
        unpriced = [item for item in self.items if item.outcome == Funding.UNPRICED]
        if count := len(unpriced):
            text = ngettext(
                "%(count)s item is unpriced, for lack of a unit cost or of the slope's length, and cannot be funded.",
                "%(count)s items are unpriced, for lack of a unit cost or of the slope's length, and cannot be funded.",
                count,
            )
            found.append(text % {"count": count})
        if count := sum(item.must_do for item in unpriced):
            found.append(_("Must-do items among the unpriced: %(count)s.") % {"count": count})
        left = {item.proposal.site.id for item in self.items if not item.funded and item.proposal.likelihood == 5}
        if left:
            text = _("Slopes left with a cause at the highest likelihood: %(count)s. Consider making them must-do.")
            found.append(text % {"count": len(left)})
        if self.is_cut_short:
            found.append(_("The assessment list goes on past the last slope shown here. The rest of it is unfunded."))
        if any(line.is_example for item in self.items for line in item.proposal.lines):
            found.append(_("Some prices are examples, and not the agency's own."))
        return found


def plan(
    slopes: QuerySet,
    budget: Decimal,
    must_do: Collection[str] = (),
    seconds: float = math.inf,
    set_aside: Decimal = Decimal(0),
) -> Plan:
    """Failures, alarms and urgent reports must be done, as must the slopes whose codes are in `must_do`.

    Finding out gets what the works leave. Up to `set_aside` goes to it before any works but those that must be done.
    """
    if not budget.is_finite() or not 0 <= budget <= MOST_MONEY:
        raise ValidationError(_("The budget must be from 0 to %(most)s.") % {"most": f"{MOST_MONEY:,}"})
    if not set_aside.is_finite() or not 0 <= set_aside <= budget:
        raise ValidationError(_("The sum set aside must be from 0 to the budget."))
    must_do = set(must_do)
    if unknown := must_do - set(slopes.filter(code__in=must_do).values_list("code", flat=True)):
        raise ValidationError(_("There is no slope “%(code)s” in this programme's area.") % {"code": min(unknown)})
    by_slope = propose(flagged(slopes), seconds)
    if must_do:
        by_slope += [[one] for one in finding_out.propose(slopes.filter(code__in=must_do))]
    others = slopes.exclude(code__in=must_do)

    def is_pinned(proposal: Proposal) -> bool:
        return proposal.site.code in must_do or (proposal.is_urgent and not proposal.deferred)

    fundable = [[one for one in theirs if one.can_be_funded] for theirs in by_slope]
    # Urgent causes come first among a slope's proposals, so the pinned ones are always the start of its chain.
    pinned = [_chain([one for one in theirs if is_pinned(one)]) for theirs in fundable]
    optional = [_chain([one for one in theirs if not is_pinned(one)]) for theirs in fundable]
    must_do_cost = sum(cost for chain in pinned for cost, _gain in chain)
    money = _cents(budget)
    first = knapsack.in_order(pinned, money)
    if must_do_cost > money:
        rest = worst_first = [0] * len(optional)
        bound = 0
    else:
        money -= must_do_cost
        if set_aside:
            ahead, _is_cut_short = _down_the_list(finding_out.propose(others), min(set_aside, Decimal(money) / 100))
            money -= _cents(_cost_of(item.proposal for item in ahead if item.funded))
        solution, worst_first = knapsack.best(optional, money), knapsack.in_order(optional, money)
        # A flagged slope needs its measures even where another cause keeps its risk up, so spare money goes to them.
        rest, bound = knapsack.in_order(optional, money, solution.taken), solution.bound

    funded = {id(one) for theirs, a, b in zip(fundable, first, rest, strict=True) for one in theirs[: a + b]}
    items = [_item(one, id(one) in funded, is_pinned(one)) for theirs in by_slope for one in theirs]
    left = budget - _cost_of(item.proposal for item in items if item.funded)
    if must_do_cost > _cents(budget):
        left = Decimal(0)
    elif _has_unpriced_must_do(items):
        left = min(left, max(set_aside, budget * SHARE_WHILE_MUST_DO_UNPRICED))
    looks, is_cut_short = _down_the_list(finding_out.propose(others), left)
    pinned_gain = knapsack.total(pinned, first).gain
    return Plan(
        budget,
        items + looks,
        Decimal(must_do_cost) / 100,
        pinned_gain + bound,
        pinned_gain + knapsack.total(optional, worst_first).gain,
        pinned,
        optional,
        is_cut_short,
    )


def _down_the_list(proposals: Iterable[Proposal], money: Decimal) -> tuple[list[PlanItem], bool]:
    """Fund each that the money still covers. Also says whether it stopped before the end."""
    items: list[PlanItem] = []
    passed_over = 0
    for proposal in proposals:
        if passed_over == MOST_PASSED_OVER:
            return items, True
        if proposal.cost is not None and proposal.cost <= money:
            money -= proposal.cost
            items.append(_item(proposal, funded=True, pinned=False))
        else:
            passed_over += 1
            items.append(_item(proposal, funded=False, pinned=False))
    return items, False


def plan_for(
    user: User,
    budget: Decimal,
    must_do: Collection[str],
    district: District | None = None,
    route: Route | None = None,
    set_aside: Decimal | None = None,
) -> Plan:
    """A plan of the user's own slopes, for a page or the API, where the solver has only a few seconds."""
    slopes = selection.in_area(user, district, route)
    return plan(slopes, budget, must_do, ordering.SECONDS_TO_SIZE, set_aside or Decimal(0))


def flagged(slopes: QuerySet) -> list[int]:
    flags = Flag.objects.open().filter(slope__in=slopes.order_by().values("pk"))
    return list(flags.values_list("slope", flat=True).distinct())


@transaction.atomic
def accept(planned: Plan, fingerprint: str, user: User, owner: User, deadline: date | None = None) -> Programme:
    """Raise the work orders of a plan, if it is still the one that was shown."""
    slope_ids = [proposal.site.id for proposal in planned.funded]
    selection.lock(slope_ids)
    ordered = set(WorkOrder.objects.filter(slope__in=among(slope_ids)).unfinished().values_list("slope", "need"))
    taken = any((one.site.id, line.need) in ordered for one in planned.funded for line in one.lines)
    if taken or planned.fingerprint != fingerprint:
        raise ValidationError(_("Flags, prices or work orders have changed since this was planned. Plan it again."))
    if not planned.funded:
        raise ValidationError(_("This programme funds nothing."))
    accepted = Programme.objects.create(
        budget=planned.budget, cost=planned.cost, risk_reduction=planned.risk_reduction, accepted_by=user
    )
    ordering.order_proposals(planned.funded, owner, deadline, accepted)
    return accepted


def _has_unpriced_must_do(items: list[PlanItem]) -> bool:
    return any(item.must_do and item.outcome == Funding.UNPRICED for item in items)


def _cost_of(proposals: Iterable[Proposal]) -> Decimal:
    return sum((proposal.cost or Decimal(0) for proposal in proposals), Decimal(0))


def _cents(amount: Decimal) -> int:
    return int(amount * 100)


def _chain(proposals: list[Proposal]) -> knapsack.Chain:
    return [(_cents(one.cost or Decimal(0)), one.risk_reduction) for one in proposals]


def _item(proposal: Proposal, funded: bool, pinned: bool) -> PlanItem:
    if funded:
        return PlanItem(proposal, Funding.MUST_DO if pinned else Funding.FUNDED, pinned)
    if proposal.deferred:
        return PlanItem(proposal, Funding.DEFERRED, pinned)
    return PlanItem(proposal, Funding.UNPRICED if proposal.cost is None else Funding.UNFUNDED, pinned)
