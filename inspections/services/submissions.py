"""Storing what arrives from the field once, however often and however concurrently it is sent."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import orjson
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import models, transaction
from django.utils.translation import gettext as _

from inspections.models import Inspection, NewSlope, Photo, Receipt
from inspections.models.photos import SUBJECTS
from inspections.services import images, new_slopes
from inspections.services.versions import current_version
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Values
from slopeasset.tabular.merge import batches
from slopes.models import Failure, Incident, Slope
from slopes.models.register import touch, touch_without_waiting
from slopes.services.failures import record_failure

MAX_PHOTOS = 60  # of one inspection or report

Post = Values  # checked values by model field, with the id that the client made


class Received(NamedTuple):
    record: models.Model
    is_new: bool


class IdTaken(Exception):
    def __init__(self, key: UUID) -> None:
        super().__init__(_("The id %(id)s is already stored with other content.") % {"id": key})


@transaction.atomic
def submit_inspections(posts: Sequence[Post], inspector: User) -> list[Received]:
    """Store all or none. Their slopes are re-scored together, after commit."""
    stored = _claim(Inspection, "uuid", posts)
    fresh = {post["uuid"]: post for post in posts if post["uuid"] not in stored}
    slopes = new_slopes.receiving_slopes({key: post["slope"] for key, post in fresh.items()})
    new = {key: Inspection(**post | {"slope": slopes[key]}, inspector=inspector) for key, post in fresh.items()}
    for inspection in new.values():
        # A revision keeps its original's place among the visits of the day.
        if inspection.time is None and inspection.revises and inspection.revises.date == inspection.date:
            inspection.time = inspection.revises.time
    if new:
        revised = [inspection.revises for inspection in new.values() if inspection.revises]
        # A revision must take its turn with whoever is reviewing or undoing its original.
        (touch if revised else touch_without_waiting)({one.slope_id for one in (*new.values(), *revised)})
        Inspection.objects.bulk_create(new.values())
        entries = (
            (record.pk, str(record), record.slope_id, {name: [None, value] for name, value in _given(fresh[key])})
            for key, record in new.items()
        )
        audit.log_many(Inspection, AuditEntry.Action.CREATED, entries)
        new_slopes.tell_of_serious_defects(new.values())
    records = stored | new
    return [Received(records[post["uuid"]], post["uuid"] in new) for post in posts]


@transaction.atomic
def report_incident(model: type[Incident], post: Post, reporter: User) -> Received:
    if stored := _claim(model, "id", [post]):
        return Received(stored[post["id"]], False)
    if post.get("slope"):
        [slope] = new_slopes.receiving_slopes({post["id"]: post["slope"]}).values()
        post = post | {"slope": slope}
    if model is Failure:
        return Received(record_failure(post, reporter), True)
    return Received(model._default_manager.create(**post, reported_by=reporter), True)


@transaction.atomic
def submit_new_slope(post: Post, inspector: User) -> Received:
    if stored := _claim(NewSlope, "id", [post]):
        return Received(stored[post["id"]], False)
    return Received(new_slopes.register(post, inspector), True)


def attach_photo(post: Post, file: UploadedFile, sender: User, exif: bytes = b"") -> Received:
    """`exif` is the original's, where the file is a smaller copy that has lost it."""
    subjects = [post[name] for name in SUBJECTS if post.get(name)]
    if len(subjects) != 1:
        raise ValidationError(_("Name the one inspection, report, failure or new slope that this photo belongs to."))
    [subject] = subjects
    image = images.examine(file, exif)
    with transaction.atomic():
        if stored := _claim(Photo, "id", [post | {"file": image.digest}]):
            return Received(stored[post["id"]], False)
        if subject.photos.count() >= MAX_PHOTOS:
            raise ValidationError(_("A record can have at most %(limit)s photos.") % {"limit": MAX_PHOTOS})
        photo = Photo(**post | image.time_and_place, slope=_slope_now(subject), sent_by=sender)
        photo.file.save(f"{photo.pk}.{image.extension}", file)
    return Received(photo, True)


def _slope_now(subject: Inspection | Incident | NewSlope) -> Slope | None:
    """A revision or an engineer may have moved a record to another slope while its photos were on their way."""
    if isinstance(subject, NewSlope):
        return new_slopes.current_slope(subject)
    return current_version(subject).slope if isinstance(subject, Inspection) else subject.slope


def move_photos(ids: Sequence[UUID], **kwargs: object) -> None:
    """Photos follow these failures to their new slopes."""
    slope = Failure.objects.filter(pk=models.OuterRef("failure")).values("slope")
    for batch in batches(ids):
        Photo.objects.filter(failure__in=batch).update(slope=models.Subquery(slope))


def _claim(model: type[models.Model], key: str, posts: Sequence[Post]) -> dict[UUID, models.Model]:
    """The records that these posts have already made. The other ids are this transaction's to store."""
    ids = [post[key] for post in posts]
    # A record without a receipt was not posted, but imported or entered in the admin.
    unposted = model._default_manager.filter(**{f"{key}__in": ids}).exclude(
        models.Exists(Receipt.objects.filter(pk=models.OuterRef(key)))
    )
    if taken := unposted.values_list(key, flat=True).first():
        raise IdTaken(taken)

    # A twin in another transaction makes this insert wait for its end. Sorted, so that two batches cannot deadlock.
    fingerprints = sorted((post[key], _fingerprint(model, post)) for post in posts)
    claims = [Receipt(id=post_id, fingerprint=fingerprint) for post_id, fingerprint in fingerprints]
    Receipt.objects.bulk_create(claims, ignore_conflicts=True)
    receipts = Receipt.objects.in_bulk(ids)
    for post_id, fingerprint in fingerprints:
        if receipts[post_id].fingerprint != fingerprint:
            raise IdTaken(post_id)
    return model._default_manager.in_bulk(ids, field_name=key)


def _fingerprint(model: type[models.Model], post: Post) -> str:
    content = [model._meta.label, dict(_given(post))]
    return hashlib.sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _given(post: Post) -> list[tuple[str, object]]:
    """A blank value says the same as one left out."""
    # Each item's value stands beside the other fields, as it does in the receipts that are already stored.
    flat = {name: value for name, value in post.items() if name != "answers"} | post.get("answers", {})
    return [(name, getattr(value, "pk", value)) for name, value in flat.items() if value not in (None, "")]
