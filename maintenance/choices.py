from django.db import models
from django.utils.translation import gettext_lazy as _


class Need(models.TextChoices):
    """What a slope on a list can call for. A defect's need is not among them: it goes by its item's code."""

    WORKS = "works", _("Repair the protection works")
    UPKEEP = "upkeep", _("Upkeep of a slope at grade B")
    DRAIN = "drain", _("Drain the slope")
    CUT_BACK = "cut_back", _("Cut the face back")
    UNLOAD = "unload", _("Unload the crest")
    ANCHOR = "anchor", _("Anchor the slope")
    PILE = "pile", _("Put in a row of piles")
    BOLT = "bolt", _("Bolt the jointed rock")
    STRENGTHEN = "strengthen", _("Strengthen to an engineer's design")
    SHALLOW = "shallow", _("Lay non-swelling cover with flexible support")
    ROCK = "rock", _("Scale, net or bolt the rock face")
    DEBRIS = "debris", _("Clear the debris and make the face good")
    FAILURE = "failure", _("Close off, clear and rebuild")
    ALARM = "alarm", _("Investigate the instrument alarm")
    URGENT_REPORT = "urgent_report", _("Attend the urgent report")
    MEASURE_UP = "measure_up", _("Measure the slope for the register")
    SCREENING_VISIT = "screening_visit", _("Make a screening visit")
    SOIL_TESTS = "soil_tests", _("Investigate the ground, and test the soil")
    JOINT_MAPPING = "joint_mapping", _("Map the joints and loose blocks")
    MIXED_GROUND = "mixed_ground", _("Investigate the ground, and map any rock")
    WALL_SURVEY = "wall_survey", _("Survey the wall and what it holds up")
    ASSESSMENT = "assessment", _("Have an engineer assess the slope")


# Once one of these is finished, a slope's earlier failures no longer raise its likelihood. Clearing debris is not one.
STABILISING = frozenset(
    {
        Need.DRAIN,
        Need.CUT_BACK,
        Need.UNLOAD,
        Need.ANCHOR,
        Need.PILE,
        Need.BOLT,
        Need.STRENGTHEN,
        Need.SHALLOW,
        Need.ROCK,
    }
)
INVESTIGATIONS = (Need.SOIL_TESTS, Need.JOINT_MAPPING, Need.MIXED_GROUND, Need.WALL_SURVEY)
# These answer a doubt and not a flag. They remove no risk.
FINDING_OUT = (Need.MEASURE_UP, Need.SCREENING_VISIT, *INVESTIGATIONS, Need.ASSESSMENT)


class Effect(models.TextChoices):
    """What a measure does to a slope."""

    GRADE_A = "grade_a", _("Brings it to grade A")
    GRADE_B = "grade_b", _("Brings it to grade B")
    STRENGTHENS = "strengthens", _("Mends its stability")
    ATTENDS = "attends", _("Ends the emergency")
    FINDS_OUT = "finds_out", _("Only finds out")


class Approach(models.TextChoices):
    """How a forecast spends a budget."""

    NOTHING = "nothing", _("Do nothing")
    BEST_VALUE = "best_value", _("Best value first")
    WORST_FIRST = "worst_first", _("Worst first")


class Funding(models.TextChoices):
    """What a programme does with a proposal."""

    MUST_DO = "must_do", _("Funded: must be done")
    FUNDED = "funded", _("Funded")
    UNFUNDED = "unfunded", _("Unfunded")
    UNPRICED = "unpriced", _("Unpriced")
    DEFERRED = "deferred", _("Deferred")


class Stage(models.TextChoices):
    """The lists into which work orders fall."""

    UNFINISHED = "unfinished", _("Unfinished")
    OVERDUE = "overdue", _("Overdue")
    REPORTED = "reported", _("Awaiting acceptance")
    AWAITING = "awaiting", _("Awaiting evidence")
    FLAG_GONE = "flag_gone", _("No longer called for")


class Origin(models.TextChoices):
    """Why a work order was raised."""

    CALLED_FOR = "called_for", _("The slope needed measures or assessment")
    CHOSEN = "chosen", _("Ordered by choice")
    UPKEEP = "upkeep", _("Recurring upkeep")


class Decision(models.TextChoices):
    """What became of a report that work is done."""

    WAITING = "waiting", _("Awaiting acceptance")
    ACCEPTED = "accepted", _("Accepted")
    RETURNED = "returned", _("Returned")
    LAPSED = "lapsed", _("Order cancelled")


class OrderNews(models.TextChoices):
    """What an order's owner is told."""

    GIVEN = "given", _("New work order")
    CHANGED = "changed", _("Work order changed")
    TAKEN_AWAY = "taken_away", _("Work order given to somebody else")
    ACCEPTED = "accepted", _("Report accepted")
    RETURNED = "returned", _("Report returned")
    FINISHED = "finished", _("Work order finished")
    REOPENED = "reopened", _("Work order reopened")
    CANCELLED = "cancelled", _("Order cancelled")


class ProgrammeNews(models.TextChoices):
    """What those who share a programme of several years are told."""

    SAVED = "saved", _("%(person)s has saved this programme.")
    CHANGED = "changed", _("%(person)s has changed this programme.")
    ACCEPTED = "accepted", _("%(person)s has accepted its year %(year)s, which raised that year's work orders.")
    WITHDRAWN = "withdrawn", _("%(person)s has withdrawn this programme.")
    BROUGHT_BACK = "brought_back", _("%(person)s has brought this programme back.")


class Whose(models.TextChoices):
    """Whose work a list shows."""

    MINE = "mine", _("Mine, or nobody's")
    NOBODY = "nobody", _("Nobody's")


class Gap(models.TextChoices):
    """What a slope lacks for its yearly loss, and what is assumed in its place."""

    NO_SCORE = "no_score", _("No score: likelihood 3 is assumed")
    NO_STRETCH = "no_stretch", _("No stretch: traffic is assumed, with no way round")
    NO_TRAFFIC = "no_traffic", _("No traffic recorded: it is assumed")
    NO_DETOUR = "no_detour", _("No detour recorded: no way round is assumed")


class Showing(models.TextChoices):
    """What is known of the effect of a finished order."""

    AWAITING = "awaiting_evidence", _("Awaiting evidence")
    SHOWN = "shown", _("Shown by evidence")
    FOUND_OUT = "found_out", _("Found out")
