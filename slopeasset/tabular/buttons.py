from collections.abc import Callable

from django.contrib.admin import ModelAdmin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from slopeasset.tabular.table import Table


def import_button(table: Table) -> Callable[..., HttpResponse]:
    """A list's link to the upload page. Name it `import_file`, and put that in the admin's `actions_list`."""

    # The permission is a method of the admin. The theme's check would look a dotted one up in an unmigrated database.
    @action(description=_("Import a file"), permissions=["import"], icon="upload_file")
    def import_file(model_admin: ModelAdmin, request: HttpRequest) -> HttpResponse:
        return redirect(f"{reverse('admin:slopeasset_import_add')}?table={table.name}")

    return import_file
