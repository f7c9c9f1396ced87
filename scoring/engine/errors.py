"""Refusals that the engine words in English and the apps can translate."""

from typing import Any


def gettext_noop(message: str) -> str:
    """Mark a message for the translation catalogue, which finds it by this function's name."""
    return message


class EngineError(ValueError):
    """Input that the engine cannot work with. `message` has %(name)s places for `values`."""

    def __init__(self, message: str, **values: Any) -> None:
        super().__init__(message % values)
        self.message = message
        self.values = values
