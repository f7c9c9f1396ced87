from typing import Any, Self

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import MANAGERS, Access
from slopeasset.accounts.districts import SEPARATOR
from slopeasset.common.bulk import among
from slopeasset.common.names import alike_key
from slopeasset.common.records import Record

LONGEST_NAME, LONGEST_PATH = 100, 500


def lock_districts() -> None:
    """Make those who add, rename or move districts take turns: two moves, each harmless alone, can close a circle.

    They all queue for the oldest row.
    """
    District.objects.order_by("pk").select_for_update(no_key=True).values_list("pk").first()


class District(Record):
    """A part of the agency. Whoever works in one works in all that lie in it."""

    access = Access(district="pk", add=MANAGERS, change=MANAGERS)

    name = models.CharField(_("name"), max_length=LONGEST_NAME)
    parent = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="children",
        verbose_name=_("part of"),
        help_text=_("Those who work in that district see this one too. When blank, this one is at the top."),
    )
    # Saving keeps these two in step with the names and parents, so that no query has to climb the tree.
    path = models.CharField(_("district"), max_length=LONGEST_PATH, unique=True, editable=False)
    # Itself, and every district that lies in it at any depth.
    inner = models.ManyToManyField("self", symmetrical=False, related_name="outer", editable=False)

    class Meta:
        ordering = ["path"]
        verbose_name = _("district")
        verbose_name_plural = _("districts")

    def __str__(self) -> str:
        return self.path or self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            lock_districts()
            is_new, paths = self._state.adding, self._new_paths()
            self.path = paths.pop(self.pk)
            super().save(*args, **kwargs)
            District.objects.bulk_update([District(pk=pk, path=path) for pk, path in paths.items()], ["path"], 500)
            if is_new:
                self.inner.add(self)
            self._link_to_outer([self.pk, *paths])

    def lock(self) -> Self:
        lock_districts()
        return super().lock()

    def clean(self) -> None:
        paths, stored = self._new_paths(), dict(District.objects.values_list("pk", "path"))
        if paths[self.pk] == stored.get(self.pk):
            return
        if max(map(len, paths.values())) > LONGEST_PATH:
            raise ValidationError(_("A district's path may have at most %(most)s characters.") % {"most": LONGEST_PATH})
        taken = {alike_key(path): path for pk, path in stored.items() if pk not in paths}
        for path in paths.values():
            if other := taken.get(alike_key(path)):
                same = _("There is already a district “%(name)s”.")
                alike = _("“%(name)s” is already stored, and differs only in case, spacing or width. Use that one.")
                raise ValidationError({"name": (same if other == path else alike) % {"name": other}})

    def _new_paths(self) -> dict[int, str]:
        """By id, the path that it and each district in it will have once it is saved."""
        inside = dict(District.objects.filter(outer=self.pk).values_list("pk", "path")) if self.pk else {}
        if self.parent_id in inside:
            raise ValidationError(_("A district cannot be part of itself, or of a district that lies in it."))
        above = District.objects.filter(pk=self.parent_id).values_list("path", flat=True) if self.parent_id else ()
        path = SEPARATOR.join([*above, self.name])
        return {pk: path + old.removeprefix(inside[self.pk]) for pk, old in inside.items()} or {self.pk: path}

    def _link_to_outer(self, inside: list[int]) -> None:
        link = District.inner.through
        outer = list(link.objects.filter(to_district=self.parent_id).values_list("from_district", flat=True))
        link.objects.filter(to_district__in=among(inside)).exclude(from_district__in=among(inside)).delete()
        link.objects.bulk_create(link(from_district_id=above, to_district_id=pk) for above in outer for pk in inside)
