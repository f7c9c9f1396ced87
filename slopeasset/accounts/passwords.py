"""Refusing passwords that are long enough, and yet among the first that anybody would try."""

import re
import string
import unicodedata

from django.contrib.auth.password_validation import CommonPasswordValidator
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

OUR_NAME = re.compile(r"[s5$][l1][o0]p[e3][\W_]?[a4@][s5$]{2}[e3][t7]s?")
ROWS = (string.ascii_lowercase, "01234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm", "!@#$%^&*()")
RUN = 4  # keys in a row that count as one
FEWEST_CHOICES, FEWEST_DIFFERENT = 6, 5
LONGEST_LOOKED_AT = 100  # looking for repeats takes time with the square of the length


class GuessablePasswordValidator(CommonPasswordValidator):
    def validate(self, password: str, user: object = None) -> None:
        text = unicodedata.normalize("NFKC", password).lower().strip()[:LONGEST_LOOKED_AT]
        undecorated = re.sub(r"\A[\W\d_]{0,5}|[\W\d_]{0,5}\Z", "", text)
        if text in self.passwords or undecorated in self.passwords:
            raise ValidationError(self.get_error_message(), code="password_too_common")
        if len(set(text)) < FEWEST_DIFFERENT or len(_without_patterns(text)) < FEWEST_CHOICES:
            message = _(
                "This password is too easy to guess: it is mostly repeats, keys in a row, or this site's name. "
                "Try three or four unrelated words."
            )
            raise ValidationError(message, code="password_too_simple")

    def get_help_text(self) -> str:
        return _("Your password cannot be a common one, or mostly repeats, keys in a row, or this site's name.")


def _without_patterns(text: str) -> str:
    """What is left to guess, once the product's name, repeats and runs of keys are known."""
    text = re.sub(r"(.+?)\1+", r"\1", OUR_NAME.sub("", text))
    for row in (*ROWS, *(row[::-1] for row in ROWS)):
        for length in range(len(row), RUN - 1, -1):
            for start in range(len(row) - length + 1):
                text = text.replace(row[start : start + length], row[start])
    return text
