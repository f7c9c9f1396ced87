"""Telling the higher apps that something a score depends on has changed.

A slope's `revision` changes in the same transaction as its data, so a change is never lost: if the
signal goes unheard, the score is seen to be of an older revision and is redone.
"""

import secrets
from collections.abc import Collection

from django.apps import apps
from django.db import transaction
from django.dispatch import Signal

from slopeasset.bulk import among

# Sent after commit with `slope_ids`, which is None when any slope may be affected.
slopes_changed = Signal()


def new_revision() -> int:
    # Random, not counted, so that saving a stale copy of a slope cannot bring an old revision back.
    return secrets.randbits(62)


def touch(slope_ids: Collection[int]) -> None:
    """Mark slopes as changed. Call it in the transaction that changes their records."""
    apps.get_model("slopes.Slope")._base_manager.filter(pk__in=among(slope_ids)).update(revision=new_revision())
    announce(slope_ids)


def announce(slope_ids: Collection[int] | None) -> None:
    """Ask for a re-score of slopes that already have a new revision, or of all after a change of rules or model."""
    transaction.on_commit(lambda: slopes_changed.send(sender=None, slope_ids=slope_ids), robust=True)
