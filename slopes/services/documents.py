"""Attaching a document, or a new version of one. A wrong one is withdrawn like any other evidence."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import models, transaction
from django.utils.translation import gettext as _

from slopeasset.accounts.access import may
from slopeasset.accounts.models import User
from slopes.models import Assessment, Document, Slope

MAX_MEGABYTES = 100
# The fields that say what a file is for. With `replaces`, it is a new version of a stored document.
SUBJECTS: dict[str, type[models.Model]] = {"slope": Slope, "assessment": Assessment, "replaces": Document}


def register_work_orders(model: type[models.Model]) -> None:
    SUBJECTS["work_order"] = model


class Attached(NamedTuple):
    document: Document
    is_new: bool


def may_attach(user: User, subject: models.Model) -> bool:
    """A document makes an assessment count as referenced, which can clear a flag. So that is for engineers alone."""
    backs_assessment = _place_of(subject)["assessment_id"] is not None
    return may(user, "add", Assessment if backs_assessment else Document)


def attach(subject: models.Model, file: UploadedFile, user: User, title: str = "", kind: str = "") -> Attached:
    """`subject` is a slope, assessment, work order or document that the user sees. The same file again adds nothing."""
    if not may_attach(user, subject):
        raise PermissionDenied(_("Only an engineer may attach a document to an assessment."))
    name, size = file.name or "", file.size or 0
    if size > MAX_MEGABYTES * 1_000_000:
        message = _("The file is larger than the limit of %(limit)s MB. Split it.")
        raise ValidationError({"file": message % {"limit": MAX_MEGABYTES}})
    place, checksum = _place_of(subject), hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    new = Document(file=file, file_name=name, size=size, sha256=checksum.hexdigest(), added_by=user, **place)
    with transaction.atomic():
        # Two people who add a version at the same moment take turns, and so get different numbers.
        new.slope.lock()
        if isinstance(subject, Document):
            versions = list(subject.series())
            current = current_versions(versions)[0]
            new.first_version_id, new.version = subject.series_id, versions[0].version + 1
            new.title, new.kind = title or current.title, kind or current.kind
            same = [current] if (current.title, current.kind) == (new.title, new.kind) else []
        else:
            new.title, new.kind = title or new.file_name, kind or new.kind
            same = list(Document.objects.filter(sha256=new.sha256, **place))
        if repeated := next((one for one in same if one.sha256 == new.sha256 and not one.withdrawn_at), None):
            return Attached(repeated, False)
        new.save()
    return Attached(new, True)


def current_versions(documents: Iterable[Document]) -> list[Document]:
    """Of each document, the newest version that stands, or else the newest. The latest added come first."""
    by_rank = sorted(documents, key=lambda one: (one.withdrawn_at is None, one.version))
    return sorted({one.series_id: one for one in by_rank}.values(), key=lambda one: -one.pk)


def _place_of(subject: models.Model) -> dict[str, int | None]:
    if isinstance(subject, Document):
        return {name: getattr(subject, name) for name in ("slope_id", "assessment_id", "work_order")}
    return {
        "slope_id": subject.pk if isinstance(subject, Slope) else subject.serializable_value("slope"),
        "assessment_id": subject.pk if isinstance(subject, Assessment) else None,
        "work_order": None if isinstance(subject, Slope | Assessment) else subject.pk,
    }
