import ast
import re
from datetime import date

import polib
import pytest
from django import forms
from django.utils import translation

from tests.conftest import require
from tests.translations.catalogues import DOMAINS, FOLDER, ROOT, SOURCES, chinese, extract, faults, key, read


@pytest.mark.parametrize("domain", DOMAINS)
def test_every_marked_string_has_its_chinese(domain):
    require("xgettext")
    needed = extract(domain)
    assert needed
    found = list(faults(needed, read(domain)))
    assert not found, "Run `make translations` and fill in:\n" + "\n".join(found)


def test_no_string_is_marked_inside_an_f_string_where_xgettext_misses_it():
    hidden = [
        f"{path}:{text.lineno}"
        for name in SOURCES
        for path in (ROOT / name).rglob("*.py")
        for text in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(text, ast.FormattedValue) and re.search(r"(\b_|gettext\w*)\(['\"]", ast.unparse(text.value))
    ]
    assert hidden == []


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_compiled_catalogue_is_up_to_date(domain):
    compiled = {key(entry): chinese(entry) for entry in polib.mofile(str(FOLDER / f"{domain}.mo"))}
    assert compiled == {key(entry): chinese(entry) for entry in read(domain).translated_entries()}


@pytest.mark.parametrize(
    "entry, fault",
    [
        ('msgid "Other"\nmsgstr "其他"', "missing"),
        ('#~ msgid "%(count)s slopes"\n#~ msgstr "%(count)s 处边坡"', "missing"),
        ('msgid "%(count)s slopes"\nmsgstr ""', "untranslated"),
        ('#, fuzzy\nmsgid "%(count)s slopes"\nmsgstr "%(count)s 处边坡"', "fuzzy"),
        ('msgid "%(count)s slopes"\nmsgstr "%(number)s 处边坡"', "other placeholders"),
        ('msgid "%(count)s slopes"\nmsgstr "%(count) 处边坡"', "other placeholders"),
    ],
)
def test_each_kind_of_fault_is_found(entry, fault):
    needed = [polib.POEntry(msgid="%(count)s slopes")]
    assert list(faults(needed, polib.pofile(entry))) == [f"{fault}: %(count)s slopes"]


@pytest.mark.parametrize("domain", DOMAINS)
def test_nothing_is_called_safe(domain):
    """安全 stands only in the terms for the factor of safety and the safety class."""
    texts = [chinese(entry).replace("安全系数", "").replace("安全等级", "") for entry in read(domain)]
    assert [text for text in texts if "安全" in text] == []


def test_a_date_is_read_only_with_its_year_first():
    with translation.override("zh-hans"):
        for written in ("2026-03-04", "2026/3/4", "2026年3月4日"):
            assert forms.DateField().clean(written) == date(2026, 3, 4)
        with pytest.raises(forms.ValidationError, match="日期"):
            forms.DateField().clean("3/4/2026")
