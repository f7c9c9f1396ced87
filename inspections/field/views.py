"""What the server gives the field app besides the API: its page, its settings and its service worker."""

import hashlib
import json
import math
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from inspections.api.checklist import ChecklistItemSerializer
from inspections.checklist import Checklist
from inspections.choices import Direction, Grade, Works
from inspections.models import Inspection
from inspections.models.checklist import checklist_in_use, known_items
from inspections.services.submissions import MAX_PHOTOS
from slopeasset.accounts.access import ORDER_OWNERS, may, require, user_of
from slopeasset.common.types import Context
from slopes.choices import Material, Side, SlopeType
from slopes.models import Slope
from slopes.models.incidents import MINOR_BELOW

APP_FILES = Path(__file__).parents[1] / "static" / "field"


@require_safe
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    if user_of(request).is_contractor:
        return redirect("home")
    return render(request, "field/app.html", {"config": _config(request)})


@require_safe
@never_cache
def session(request: HttpRequest) -> HttpResponse:
    """The app asks before it sends anything: it must still be the same user, and the clock may be off."""
    require(request.user, "view", Inspection)
    return JsonResponse(_config(request) | {"now": timezone.now()})


@require_safe
@never_cache
def service_worker(request: HttpRequest) -> HttpResponse:
    # A browser installs a worker again only when its text changes, so the text holds a digest of the app.
    files = sorted(path for path in APP_FILES.rglob("*") if path.is_file())
    build = {
        "version": hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16],
        "files": [static(f"field/{path.relative_to(APP_FILES).as_posix()}") for path in files],
        "pages": [reverse("field:app"), reverse("field:catalog")],
    }
    script = f"const BUILD = {json.dumps(build)};\n{(APP_FILES / 'worker.js').read_text('utf-8')}"
    return HttpResponse(script, content_type="text/javascript")


@require_safe
def manifest(request: HttpRequest) -> HttpResponse:
    content = {
        "name": _("Slope inspection"),
        "short_name": _("Slopes"),
        "start_url": reverse("field:app"),
        # The sign-in page must open inside the installed app, which on iOS has cookies of its own.
        "scope": reverse("home"),
        "display": "standalone",
        "background_color": "#ffffff",
        "theme_color": "#12395b",
        "icons": [{"src": static("field/icon.png"), "sizes": "512x512", "type": "image/png"}],
    }
    return JsonResponse(content, content_type="application/manifest+json")


def preview_form(request: HttpRequest, checklist: Checklist, slope: Slope, **context: object) -> HttpResponse:
    """The app's own form for such a slope, under any checklist. Nothing entered on it is kept."""
    kind = {name: getattr(slope, name) for name in ("slope_type", "material", *Works.values)}
    config = {
        "grades": Grade.labels,
        "checklist": ChecklistItemSerializer(checklist, many=True).data,
        "formerItems": [],
        "slope": kind | {"last": {}},
    }
    return render(request, "field/preview.html", {"config": config, **context})


def _config(request: HttpRequest) -> Context:
    user, checklist = user_of(request), checklist_in_use()
    former = [item for item in known_items() if item.code not in checklist]
    return {
        # With the time of joining, since another installation at the same address reuses the numbers.
        "user": f"{user.pk}-{user.date_joined.timestamp():.0f}",
        "username": user.get_username(),
        "mayInspect": may(user, "add", Inspection),
        "csrfToken": get_token(request),
        "signInMark": request.META["CSRF_COOKIE"],
        "timeZone": timezone.get_current_timezone_name(),
        "languages": settings.LANGUAGES,
        "urls": {
            "api": reverse("api:api-root"),
            "signIn": f"{reverse('login')}?next={reverse('field:app')}",
            # After an upgrade a phone runs its old files once more, and those sign out by a form.
            "signOut": reverse("logout"),
            "language": reverse("set_language"),
            "admin": reverse("admin:index") if user.is_staff else None,
            "work": reverse("own_orders:list") if user.has_role(ORDER_OWNERS) else None,
            **{name: reverse(f"field:{name}") for name in ("app", "session", "worker")},
        },
        "maxPhotos": MAX_PHOTOS,
        "minorBelow": MINOR_BELOW,
        "grades": Grade.labels,
        "weather": Inspection.Weather.choices,
        "sides": Side.choices,
        "slopeTypes": SlopeType.choices,
        "materials": Material.choices,
        "works": Works.choices,
        "checklist": ChecklistItemSerializer(checklist, many=True).data,
        # A draft, or an inspection that is being corrected, may hold values of these.
        "formerItems": ChecklistItemSerializer(former, many=True).data,
    } | _for_older_files(checklist)


def _for_older_files(checklist: Checklist) -> Context:
    """After an upgrade a phone runs its old files once more. Those know only numbers that rise as things get worse."""
    numbers = [item for item in checklist.weighted if not item.options and item.worse == Direction.HIGH]
    return {
        "groups": list({item.group: item.group_label for item in numbers}.items()),
        "indicators": [
            {
                "code": item.code,
                "group": item.group,
                "label": item.label,
                "unit": item.unit,
                "help": item.help_text,
                "low": item.low,
                "high": item.high,
                "whole": item.whole,
                "limits": list(filter(math.isfinite, item.limits)),
                "registerField": item.register_field,
            }
            for item in numbers
        ],
    }
