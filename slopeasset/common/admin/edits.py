"""A change form notices that its record was changed after it was opened.

The page carries a signed note of what each input held when it was opened. When the form comes back, that is compared
with what the inputs would hold now, and with what was posted. So only what the form could overwrite counts as a
change, whoever made it and by whatever route, and neither scoring nor a sign-in does.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django import forms
from django.core import signing
from django.core.exceptions import BadRequest, ValidationError
from django.db.models import Model
from django.http import QueryDict
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

OPENED = "_opened"  # the hidden input that holds the note
HELD = "_held"  # put among the posted values, so that the form is shown again instead of saved


@dataclass(frozen=True)
class Input:
    """One input of a form, as a browser would post it if nobody touched it."""

    label: str
    texts: list[str]
    field: forms.Field
    is_on_page: bool = True

    def in_words(self, texts: list[str]) -> str:
        if isinstance(self.field.widget, forms.CheckboxInput):
            return _("Yes") if texts else _("No")
        if isinstance(self.field, forms.ModelChoiceField):
            try:
                return ", ".join(str(forms.ModelChoiceField.to_python(self.field, text)) for text in texts if text)
            except ValidationError:
                return ""
        choices = getattr(self.field.widget, "choices", ())
        labels = {str(value): str(label) for value, label in choices}
        return ", ".join(labels.get(text, text) for text in texts if text)


class Difference(NamedTuple):
    label: str
    stored: str | None  # None if the form no longer has this input
    typed: str | None  # None if the user left it alone


@dataclass(frozen=True)
class Opened:
    """A form as it was opened."""

    at: str  # in ISO 8601
    labels: dict[str, str]  # of the inputs that were on the page
    digests: dict[str, str]

    @classmethod
    def now(cls, inputs: dict[str, Input]) -> "Opened":
        return cls(
            timezone.now().isoformat(),
            {name: each.label for name, each in inputs.items() if each.is_on_page},
            {name: _digest(each.texts) for name, each in inputs.items()},
        )

    @classmethod
    def from_note(cls, note: str, record: Model) -> "Opened":
        try:
            return cls(**signing.loads(note, salt=_salt(record)))
        except signing.BadSignature as error:
            raise BadRequest("The form was not opened for this record.") from error

    def note(self, record: Model) -> str:
        return signing.dumps(vars(self), salt=_salt(record), compress=True)

    def merge(self, posted: QueryDict, inputs: dict[str, Input]) -> tuple[QueryDict, list[Difference]]:
        """Lay what the user typed over the record as it is now, and list what others changed or closed meanwhile."""
        merged, differences = posted.copy(), []
        for name, now in inputs.items():
            if name not in self.digests:
                merged.setlist(name, now.texts)
            elif _digest(now.texts) != self.digests[name]:
                typed = now.in_words(posted.getlist(name)) if self._was_typed(name, posted) else None
                if typed is None:
                    merged.setlist(name, now.texts)
                differences.append(Difference(now.label, now.in_words(now.texts), typed))
        for name, label in self.labels.items():
            if name not in inputs and self._was_typed(name, posted):
                differences.append(Difference(label, None, ", ".join(posted.getlist(name))))
        if differences:
            merged[HELD] = "yes"
        return merged, differences

    def _was_typed(self, name: str, posted: QueryDict) -> bool:
        return name in self.labels and _digest(posted.getlist(name)) != self.digests[name]


class HeldForm(forms.BaseModelForm):
    def full_clean(self) -> None:
        super().full_clean()
        self.add_error(None, _("Nothing was saved yet. Check the values, and save again."))


def inputs_of(form: forms.ModelForm, formsets: Iterable[forms.BaseInlineFormSet]) -> dict[str, Input]:
    """By name, the inputs of a form and of its stored inline rows, holding the record's values."""
    inputs = dict(_inputs(form, ""))
    for formset in formsets:
        for row in formset.initial_forms:
            inputs.update(_inputs(row, f"{row.instance}: "))
    return inputs


def inputs_behind(record: Model, relied_on: Mapping[str, Sequence[str]]) -> dict[str, Input]:
    """Fields of related records, which are watched as if they were inputs that nobody can type in."""
    inputs: dict[str, Input] = {}
    for relation, fields in relied_on.items():
        related = getattr(record, relation)
        form = forms.modelform_factory(type(related), fields=fields)(instance=related, prefix=relation)
        inputs |= {name: replace(each, is_on_page=False) for name, each in _inputs(form, f"{related}: ")}
    return inputs


def _inputs(form: forms.BaseForm, heading: str) -> Iterator[tuple[str, Input]]:
    for bound in form.visible_fields():
        if not bound.field.disabled:
            label = heading + str(capfirst(bound.label))
            for name, texts in _as_posted(
                bound.field.widget, bound.html_name, bound.field.prepare_value(bound.initial)
            ):
                yield name, Input(label, texts, bound.field)


def _as_posted(widget: forms.Widget, name: str, value: object) -> Iterator[tuple[str, list[str]]]:
    widget = getattr(widget, "widget", widget)  # the admin wraps a related record's widget in its own
    if isinstance(widget, forms.MultiWidget):
        for part in widget.get_context(name, value, None)["widget"]["subwidgets"]:
            yield part["name"], [part["value"] or ""]
    elif isinstance(widget, forms.CheckboxInput):
        yield name, ["on"] if value else []
    elif not widget.needs_multipart_form:  # a file input that is left alone keeps the stored file
        shown = widget.format_value(value)
        yield name, shown if isinstance(shown, list) else [shown or ""]


def _digest(texts: list[str]) -> str:
    # A browser changes line endings, and posts a blank either as nothing or as an empty text.
    plain = sorted(text.replace("\r\n", "\n").strip() for text in texts if text.strip())
    return hashlib.sha256(json.dumps(plain).encode()).hexdigest()[:16]


def _salt(record: Model) -> str:
    return f"opened {record._meta.label_lower} {record.pk}"
