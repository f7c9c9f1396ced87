"""What an import says of the districts and routes that a file names."""

from django.db.models import Model
from django.utils.translation import gettext as _

from slopeasset.tabular.table import Rows

MOST_NEW_NAMES = 2000  # more is a sign of a wrong column, and would swamp every filter


def stop_for_too_many(rows: Rows, column: str) -> None:
    message = _("This would add more than %(limit)s names. If it is not that column, unmap it (--map 'HEADER=').")
    rows.stop(column, message % {"limit": MOST_NEW_NAMES})


def note_new_names(rows: Rows, model: type[Model], new: list[str]) -> None:
    if new:
        listed = {"kind": model._meta.verbose_name_plural, "names": ", ".join(new[:20]) + " …" * (len(new) > 20)}
        rows.report.notes.append(_("New %(kind)s: %(names)s") % listed)


def warn_of_spelling(rows: Rows, written: str, stored: str) -> None:
    message = _("“%(written)s” is read as “%(stored)s”, from which it differs only in case, spacing or width.")
    rows.report.warn(message % {"written": written, "stored": stored})
