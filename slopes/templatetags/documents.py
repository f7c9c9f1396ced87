"""The lists of documents on the pages of slopes, assessments, work orders and documents."""

from django import template
from django.db.models import Model

from slopeasset.accounts.access import visible
from slopeasset.common.types import Context
from slopes.models import Document
from slopes.services.documents import SUBJECTS, current_versions, may_attach

register = template.Library()


@register.inclusion_tag("slopes/_documents.html", takes_context=True)
def documents_panel(context: template.Context, subject: Model) -> Context:
    """A slope's list includes those of its assessments and orders. A document's list is of its versions."""
    user = context["request"].user
    name = next(name for name, model in SUBJECTS.items() if isinstance(subject, model))
    found = subject.series() if isinstance(subject, Document) else Document.objects.filter(**{name: subject.pk})
    documents = visible(found, user).select_related("added_by", "assessment")
    return {
        "documents": documents if isinstance(subject, Document) else current_versions(documents),
        "subject": subject,
        "subject_name": name,
        "may_attach": may_attach(user, subject),
    }
