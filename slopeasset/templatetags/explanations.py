"""Pages that explain themselves: what a term means, and why a list is empty."""

import re
from typing import TYPE_CHECKING, NamedTuple, cast

from django import template
from django.contrib.admin.views.main import ChangeList
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from slopeasset.accounts.access import user_of
from slopeasset.common.terms import TERM_OF_FIELD, TERMS, Term
from slopeasset.common.types import Context, Words

if TYPE_CHECKING:
    # The theme loads every template tag while the admin base is still being imported.
    from slopeasset.common.admin.base import ScopedAdmin

register = template.Library()


class Emptiness(NamedTuple):
    explanation: Words
    is_filtered: bool = False


def _button(term: Term) -> str:
    return format_html(
        '<button type="button" class="term" aria-expanded="false" aria-label="{}" data-meaning="{}"></button>',
        _("Explain: %(term)s") % {"term": term.name},
        _("%(term)s: %(meaning)s") % {"term": capfirst(term.name), "meaning": term.meaning},
    )


@register.simple_tag
def explain(key: str) -> str:
    """A small button that shows what the term means."""
    return _button(TERMS[key])


@register.simple_tag
def explain_field(name: str) -> str:
    """The same for any field. Most are no term, and get nothing."""
    return _button(TERM_OF_FIELD[name]) if name in TERM_OF_FIELD else ""


@register.simple_tag
def explain_column(classes: str) -> str:
    """Django names a heading's field only in its CSS classes."""
    named = re.search(r"column-(\w+)", classes)
    return explain_field(named[1]) if named else ""


@register.inclusion_tag("slopeasset/_glossary.html")
def glossary(*keys: str) -> Context:
    """A folded list, for terms that a page uses inside sentences or on every row."""
    return {"terms": [TERMS[key] for key in keys]}


@register.simple_tag(takes_context=True)
def why_empty(context: template.RequestContext, changelist: ChangeList) -> Emptiness:
    request = context.request
    model_admin, user = cast("ScopedAdmin", changelist.model_admin), user_of(request)
    if model_admin.model.access.district and not (user.sees_all_districts or user.district_ids):
        return Emptiness(_("Your account has no district. Ask an administrator to give you one."))
    for item in model_admin.menu:
        if item.when_empty and item.query == request.GET.urlencode():
            return Emptiness(item.when_empty)
    is_narrowed = changelist.query or any(request.GET[name] for name in changelist.get_filters_params())
    if is_narrowed and changelist.root_queryset.exists():
        return Emptiness(_("There are records, but the search or the filters hide them all."), is_filtered=True)
    return Emptiness(model_admin.when_empty)
