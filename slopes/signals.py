"""Telling the higher apps that something a score depends on has changed.

A slope's `revision` changes in the same transaction as its data, so a change is never lost: if the
signal goes unheard, the score is seen to be of an older revision and is redone.
"""

from collections.abc import Collection

from django.db import transaction
from django.dispatch import Signal

# Sent after commit with `slope_ids`, which is None when any slope may be affected.
slopes_changed = Signal()
# Sent by a kind of evidence, with the `record`, inside the transaction that withdraws or reinstates it.
standing_changed = Signal()
# Sent with the `ids` of failures, inside the transaction that gives them another slope.
failures_moved = Signal()
# Sent in its place, with `slope_ids`, inside the transaction that undoes an import of evidence.
import_withdrawn = Signal()
# Sent with the `assessment` and its `engineer`, when one is entered by the form or the API.
assessment_recorded = Signal()


def announce(slope_ids: Collection[int] | None) -> None:
    """Ask for a re-score of slopes that already have a new revision, or of all after a change of rules or model."""
    transaction.on_commit(lambda: slopes_changed.send(sender=None, slope_ids=slope_ids), robust=True)
