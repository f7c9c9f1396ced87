"""Finding a district by what people call it, and the districts inside it."""

from collections import defaultdict
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.names import alike_key

SEPARATOR = " / "  # between the names of a path
CHOICES_LISTED = 10


def _districts() -> QuerySet:
    # The model belongs to a higher app.
    return User.districts.field.related_model._default_manager.all()


def district_choices(user: User) -> QuerySet:
    """The id and path of each district that the user sees."""
    return visible(_districts(), user).values_list("pk", "path")


def ids_within(district_id: int) -> list[int]:
    """The district and all that lie in it. As a list, it lets the database plan for as many slopes as they hold."""
    return list(_districts().filter(outer=district_id).order_by().values_list("pk", flat=True))


def ids_within_named(name: str, user: User) -> list[int]:
    """As `ids_within`, for a path or name. Empty if the user has no such district."""
    district_id = Directory(user).find(name)
    return ids_within(district_id) if district_id else []


class Directory:
    """The districts that a user sees, read once."""

    def __init__(self, user: User) -> None:
        rows = list(visible(_districts(), user).values_list("pk", "path", "parent"))
        self.paths: dict[int, str] = {pk: path for pk, path, _parent in rows}
        self._nested = [pk for pk, _path, parent in rows if parent]  # a name at the top may itself hold the separator
        self._by_path = {path: pk for pk, path in self.paths.items()}

    def find(self, text: str) -> int | None:
        """The district with this whole path, or else the only one whose path ends so. Several are refused."""
        if whole := self.at(text):
            return whole
        fits = self.ending_in(text)
        if len(fits) > 1:
            message = _("“%(name)s” fits several districts. Write one of: %(choices)s.")
            raise ValidationError(message % {"name": text, "choices": self.listed(fits)})
        return fits[0] if fits else None

    def at(self, path: str) -> int | None:
        return self._by_path.get(path) or self._by_alike_path.get(alike_key(path))

    def ending_in(self, text: str) -> list[int]:
        """Those that lie in another district, and have this name or the last part of a path."""
        return self._by_ending.get(alike_key(text), [])

    def listed(self, ids: list[int]) -> str:
        return "; ".join(self.paths[pk] for pk in ids[:CHOICES_LISTED]) + " …" * (len(ids) > CHOICES_LISTED)

    def add(self, pk: int, path: str, parent_id: int | None) -> None:
        self.paths[pk] = path
        if parent_id:
            self._nested.append(pk)
        self._by_path[path] = self._by_alike_path[alike_key(path)] = pk
        vars(self).pop("_by_ending", None)

    @cached_property
    def _by_alike_path(self) -> dict[str, int]:
        return {alike_key(path): pk for pk, path in self.paths.items()}

    @cached_property
    def _by_ending(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for pk in self._nested:
            names = self.paths[pk].split(SEPARATOR)
            for start in range(1, len(names)):
                found[alike_key(SEPARATOR.join(names[start:]))].append(pk)
        return found
