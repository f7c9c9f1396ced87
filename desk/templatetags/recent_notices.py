from datetime import timedelta

from django import template
from django.utils import timezone

from slopeasset.accounts.access import visible
from slopeasset.common.types import Context
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import word

register = template.Library()


@register.inclusion_tag("desk/_recent_notices.html", takes_context=True)
def recent_notices(context: template.Context) -> Context:
    user = context["request"].user
    recent = visible(Notice.objects.for_wording(), user).filter(created_at__gte=timezone.now() - timedelta(days=7))
    latest = recent.order_by("-pk")[:6]
    return {"notices": [(notice, word(notice, user)) for notice in latest]}
