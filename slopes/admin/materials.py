from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import visible
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Values
from slopes.models import CrossSection, LibraryMaterial
from slopes.models.materials import SATURATED, SCATTER, STRENGTH, Use

USES_SHOWN = 200


@admin.register(LibraryMaterial)
class LibraryMaterialAdmin(ScopedAdmin[LibraryMaterial]):
    menu = (MenuItem(MenuGroup.REGISTER, 27, "layers"),)
    when_empty = _("Add the soils and rocks that your cross-sections use often.")
    list_display = ("name", "unit_weight", "cohesion", "friction_angle", "gsi", "source", "standing")
    list_filter = ("retired",)
    list_before_template = "slopes/_about_materials.html"
    change_form_outer_after_template = "slopes/_uses_of_material.html"
    search_fields = ("name", "source")
    fieldsets = (
        (None, {"fields": ("name", "source", ("unit_weight", *STRENGTH), "retired")}),
        (_("In a storm"), {"fields": (SATURATED,)}),
        (
            _("Hoek–Brown strength of a rock mass, in place of cohesion and friction"),
            {"fields": (("sigma_ci", "gsi"), ("mi", "d"))},
        ),
        (_("Standard deviations, for the reliability"), {"classes": ["collapse"], "fields": (SCATTER,)}),
    )

    def render_change_form(self, request: HttpRequest, context: Values, **options: object) -> HttpResponse:
        if isinstance(material := options.get("obj"), LibraryMaterial):
            # A refused form has left its values on `obj`.
            uses = sorted(_uses(request, LibraryMaterial.objects.get(pk=material.pk)), key=lambda use: not use.differs)
            context |= {"uses": uses[:USES_SHOWN], "more_uses": len(uses[USES_SHOWN:])}
        return super().render_change_form(request, context, **options)

    def save_model(self, request: HttpRequest, obj: LibraryMaterial, form: forms.ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if count := sum(use.differs for use in _uses(request, obj)):
            text = _("Layers that keep other values: %(count)s. To change one, pick the material again in its section.")
            messages.warning(request, text % {"count": count})

    def response_post_save_change(self, request: HttpRequest, obj: LibraryMaterial) -> HttpResponse:
        """Its own page lists the sections that have not followed it."""
        if any(use.differs for use in _uses(request, obj)):
            return redirect(request.path)
        return super().response_post_save_change(request, obj)

    @admin.display(description=_("status"))
    def standing(self, material: LibraryMaterial) -> str:
        return str(_("Retired") if material.retired else _("In use"))


def _uses(request: HttpRequest, material: LibraryMaterial) -> list[Use]:
    return list(material.uses(visible(CrossSection.objects.all(), request.user)))
