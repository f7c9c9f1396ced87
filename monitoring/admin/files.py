"""The pages on which what an instrument remembers of its files is changed or forgotten."""

from functools import partial

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _

from monitoring.forms import FileChoicesForm
from monitoring.models import Instrument
from monitoring.services.imports.memory import set_choices
from slopeasset.accounts.access import user_of
from slopeasset.common.admin.base import ScopedAdmin


class FilePages(ScopedAdmin):
    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"monitoring_{self.opts.model_name}_{name}"
            )
            for name, view in (("file_choices", self.file_choices), ("forget_files", self.forget_files))
        ]
        return [*own, *super().get_urls()]

    def file_choices(self, request: HttpRequest, pk: int) -> HttpResponse:
        instrument = self._kept(request, pk)

        def act(**choices: object) -> HttpResponse:
            set_choices({pk: choices})
            messages.success(request, _("Later files will be read so. Stored readings are not changed."))
            return redirect(instrument)

        title = _("How the files of %(code)s are read") % {"code": instrument.code}
        explanation = _("These hold only where a file does not say. Clear a field to forget it.")
        return self.ask(request, title, act, partial(FileChoicesForm, instrument), explanation)

    def forget_files(self, request: HttpRequest, pk: int) -> HttpResponse:
        instrument = self._kept(request, pk)

        def act() -> HttpResponse:
            set_choices({pk: {}})
            messages.success(request, _("The choices are forgotten."))
            return redirect(instrument)

        title = _("Forget how the files of %(code)s are read") % {"code": instrument.code}
        explanation = _(
            "Stored readings are not changed. "
            "Later files that name no zone or unit are read in local time, and in %(unit)s."
        )
        return self.ask(request, title, act, explanation=explanation % {"unit": instrument.unit})

    def _kept(self, request: HttpRequest, pk: int) -> Instrument:
        instrument = self.visible_object(request, str(pk))
        if not instrument.is_kept_by(user_of(request)):
            raise PermissionDenied
        return instrument
