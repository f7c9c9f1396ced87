"""Reads JSON data into dataclasses, and refuses a wrong value by naming its place, such as `joints[2].dip`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability.lines import Point

COORDINATE = (-1e7, 1e7)

T = TypeVar("T")

_hints = cache(partial(get_type_hints, include_extras=True))


def read(kind: type[T], data: object, where: str = "") -> T:
    """The dataclass's own annotations say what each value may be. `units` has the kinds of number."""
    assert is_dataclass(kind)
    prefix, hints = f"{where}." if where else "", _hints(kind)
    given, values = mapping(data, where, hints), {}
    for field in fields(kind):
        if given.get(field.name) is not None:
            values[field.name] = value_of(hints[field.name], given[field.name], prefix + field.name)
        elif field.default is MISSING:
            raise EngineError(gettext_noop("%(where)s is missing."), where=prefix + field.name)
    return kind(**values)


def value_of(hint: Any, value: object, where: str) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        # Where either a word or something else will do, the word is listed first.
        options = [option for option in arguments if option is not NoneType]
        return value_of(options[0 if isinstance(value, str) else -1], value, where)
    if origin is Literal:
        return choice(value, where, arguments)
    if origin is Annotated:
        kind, limits = arguments
        if kind is float:
            return number(value, where, *limits)
        listed = items(value, where, limits.high)
        if len(listed) < limits.low:
            raise EngineError(gettext_noop("%(where)s needs at least %(least)s items."), where=where, least=limits.low)
        return tuple(value_of(get_args(kind)[0], item, at) for at, item in listed)
    if hint == Point:
        return point(value, where)
    return boolean(value, where) if hint is bool else read(hint, value, where)


def mapping(data: object, where: str, known: Collection[str]) -> dict[str, object]:
    if not isinstance(data, dict):
        raise EngineError(gettext_noop("%(where)s must be a JSON object."), where=where or "section")
    for key in data:
        if key not in known:
            raise EngineError(
                gettext_noop("%(where)s is not a known key. The keys are: %(keys)s."),
                where=(f"{where}." if where else "") + str(key)[:40],
                keys=", ".join(known),
            )
    return data


def items(value: object, where: str, most: int) -> list[tuple[str, object]]:
    """Each item with its place, counted from 1 as the editor's rows are."""
    if not isinstance(value, list | tuple) or len(value) > most:
        raise EngineError(gettext_noop("%(where)s must be a list of at most %(most)s items."), where=where, most=most)
    return [(f"{where}[{place}]", item) for place, item in enumerate(value, 1)]


def number(value: object, where: str, low: float, high: float) -> float:
    # NaN fails the comparison too.
    if isinstance(value, bool) or not isinstance(value, float | int) or not low <= value <= high:
        raise EngineError(
            gettext_noop("%(where)s must be a number from %(low)s to %(high)s."),
            where=where,
            low=f"{low:.10g}",
            high=f"{high:.10g}",
        )
    return float(value)


def point(value: object, where: str) -> Point:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise EngineError(gettext_noop("%(where)s must be a pair of numbers, x and y."), where=where)
    return number(value[0], f"{where}.x", *COORDINATE), number(value[1], f"{where}.y", *COORDINATE)


def choice(value: object, where: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise EngineError(
            gettext_noop("%(where)s must be one of: %(choices)s."), where=where, choices=", ".join(choices)
        )
    return str(value)


def boolean(value: object, where: str) -> bool:
    if not isinstance(value, bool):
        raise EngineError(gettext_noop("%(where)s must be true or false."), where=where)
    return value


def text(value: object, where: str, longest: int) -> str:
    if not isinstance(value, str) or len(value) > longest or re.search("[\0\ud800-\udfff]", value):
        message = gettext_noop("%(where)s must be text of at most %(most)s characters.")
        raise EngineError(message, where=where, most=longest)
    return value
