"""Names for values that Python and Django have no type for."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise as Words
else:
    Words = str  # text for people, which may be translated only when it is shown

Json: TypeAlias = "dict[str, Json] | list[Json] | str | float | bool | None"
Context: TypeAlias = dict[str, object]  # what a template is given
Values: TypeAlias = dict[str, Any]  # by field name, as a form or serializer has checked them

__all__ = ["Context", "Json", "Values", "Words"]
