"""What the manual names must exist: its links, commands, settings, files and buttons."""

import re
import shlex
from functools import cache
from itertools import takewhile
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from django.contrib import admin
from django.core.management import CommandError, get_commands, load_command_class
from django.urls import is_valid_path
from django.utils import translation
from django.utils.text import capfirst

from slopeasset.common.terms import TERMS
from tests.docs import markdown
from tests.docs.markdown import DOCS, PAGES
from tests.servers import ROOT
from tests.translations import catalogues

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
GUIDES = ("tutorial", "inspector", "manager", "engineer", "administrator")
READ_BY_LIBRARIES = {"SSL_CERT_FILE", "NUMBA_CACHE_DIR"}
OUR_SETTING = re.compile(r"\bSLOPEASSET_[A-Z0-9_]*[A-Z0-9]\b")


def leads_somewhere(page, link):
    address = urlsplit(link)
    if address.scheme:
        return address.scheme in ("http", "https") and address.hostname and " " not in link
    target = page.parent / unquote(address.path) if address.path else page
    return bool(link) and target.exists() and (not address.fragment or address.fragment in markdown.anchors(target))


@each_page
def test_every_link_leads_somewhere(page):
    assert [link for link in markdown.links(page) if not leads_somewhere(page, link)] == []


def test_every_page_and_picture_is_linked_to():
    linked = {(page.parent / urlsplit(link).path).resolve() for page in PAGES for link in markdown.links(page)}
    assert set(DOCS.rglob("*.*")) - linked == set()


def test_every_picture_has_alt_text():
    assert [page.name for page in PAGES if re.search(r'!\[\]|<img(?![^>]* alt="[^"])', markdown.text(page))] == []


def calls(page, program):
    """The arguments of each call of a program, up to the next pipe, redirection or command."""
    for line in markdown.shell_lines(page):
        for call in re.finditer(rf"(?:^|[\s(/]){program} (?=(.+))", re.sub(r"\s#.*", "", line)):
            words = shlex.shlex(call[1], posix=True, punctuation_chars=True)
            words.whitespace_split = True
            arguments = []
            while (word := words.get_token()) and word[0] not in words.punctuation_chars:
                arguments.append(word)
            yield arguments


@cache
def parser_of(command):
    parser = load_command_class(get_commands()[command], command).create_parser("slopeasset", command)
    parser.allow_abbrev = False
    return parser


def fault_in(arguments):
    """Why `slopeasset` would refuse these arguments, if it would."""
    match arguments:
        case ["--help" | "--version"] | ["help"] | ["help", "COMMAND" | "--commands"]:
            return None
        case [command, *_] if command not in get_commands():
            return "There is no such command."
        case [_command]:  # a sentence may name a command without its arguments
            return None
        case [command, *options]:
            try:
                parser_of(command).parse_args(["1" if word in ("N", "NUMBER") else word for word in options])
            except CommandError as refusal:
                return str(refusal)
    return None


@each_page
def test_every_command_line_parses(page):
    faults = {shlex.join(arguments): fault_in(arguments) for arguments in calls(page, "(?<!-A )slopeasset")}
    assert {line: fault for line, fault in faults.items() if fault} == {}


def test_a_wrong_command_line_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "Run `slopeasset scores`.\n```sh\nT=$(slopeasset score --from) && slopeasset plan --budget 1 >a\n```"
    )
    assert [bool(fault_in(arguments)) for arguments in calls(page, "slopeasset")] == [True, False, True]


def test_every_option_that_is_named_alone_belongs_to_a_command():
    ours = [name for name, app in get_commands().items() if (ROOT / app.replace(".", "/")).is_dir()]
    help_texts = [parser_of(name).format_help() for name in ours]
    benchmarks = [path.read_text(encoding="utf-8") for path in ROOT.glob("benchmarks/*.py")]
    known = set(re.findall(r"--[a-z-]+", "\n".join(help_texts + benchmarks)))
    spans = (span for page in PAGES for span in markdown.code_spans(page) if span.startswith("--"))
    assert {option for span in spans for option in re.findall(r"--[a-z-]+", span)} - known == set()


@each_page
def test_every_make_target_and_benchmark_exists(page):
    targets = set(re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    assert {word for words in calls(page, "make") for word in words if "=" not in word} <= targets
    for module, *options in calls(page, r"python3? -m(?= benchmarks\.| tests\.)"):
        source = ROOT.joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
        assert [option for option in options if option.startswith("--") and f'"{option}"' not in source] == []


def test_compose_is_asked_only_for_services_that_it_has():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    named = set()
    for _action, *words in (words for page in PAGES for words in calls(page, "docker compose")):
        before_the_program = takewhile(lambda word: word != "slopeasset", words)
        named |= {word for word in before_the_program if re.fullmatch(r"\w[\w-]*", word)}
    assert named and named <= services.keys()


@each_page
def test_every_source_file_that_is_named_exists(page):
    folders = "|".join([*catalogues.SOURCES, "tests", "benchmarks", "docs"])
    paths = re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/.]*(?:\.\w+|/)(?!\S)", "\n".join(markdown.shell_lines(page)))
    # These are addresses of the API too.
    assert [path for path in paths if not (ROOT / path).exists() and path != "inspections/bulk/"] == []


def test_every_address_of_the_api_that_is_named_exists():
    page = DOCS / "api.md"
    in_table = markdown.CODE.findall(markdown.text(page).partition("## Resources")[2].partition("\n## ")[0])
    in_commands = re.findall(r"/api/v1/([\w/-]+)", "\n".join(markdown.shell_lines(page)))
    addresses = [f"/api/v1/{address}".replace("{code}", "N-1") for address in in_table + in_commands]
    assert len(addresses) > 50 and [address for address in addresses if not is_valid_path(address)] == []


def test_the_metrics_are_those_that_are_listed():
    listed = markdown.CODE.findall(markdown.text(DOCS / "api.md").partition("## Metrics")[2].partition("\n- ")[2])
    assert {name.partition("{")[0] for name in listed} == set(re.findall(r'\bgauge\(\s*"(\w+)"', source_code()))


@cache
def source_code():
    sources = [path for folder in catalogues.SOURCES for path in (ROOT / folder).rglob("*.py")]
    return "\n".join(path.read_text(encoding="utf-8") for path in sources)


def settings_read():
    code = source_code()
    compose = (ROOT / "docker-compose.yml").read_text()
    others = re.findall(r'\benv\.\w+\("(\w+)"', code) + re.findall(r"\$\{(\w+)", compose)
    return {*OUR_SETTING.findall(code), *others, *READ_BY_LIBRARIES}


def test_the_table_of_settings_holds_those_that_are_read_and_no_others():
    first_cells = re.findall(r"^\|([^|]+)", markdown.text(DOCS / "settings.md"), re.MULTILINE)
    listed = set(markdown.CODE.findall(" ".join(first_cells)))
    assert listed == settings_read()
    assert {name for page in PAGES for name in OUR_SETTING.findall(markdown.text(page))} <= listed


def test_the_guides_name_buttons_and_menus_as_the_screens_do():
    entries = [entry for domain in catalogues.DOMAINS for entry in catalogues.read(domain)]
    english = {words.casefold() for entry in entries for words in (entry.msgid, entry.msgid_plural)}
    chinese = {catalogues.chinese(entry) for entry in entries}
    unknown = {
        (page.name, words)
        for guide in GUIDES
        for page in DOCS.glob(f"{guide}*.md")
        for words in markdown.bold_words(page)
        if (words not in chinese if "zh-CN" in page.name else words.casefold() not in english)
    }
    assert unknown == set()


def test_each_path_through_the_menu_leads_to_a_page():
    menu = {
        f"{item.group.label} → {capfirst(item.title or model_admin.opts.verbose_name_plural)}"
        for model_admin in admin.site._registry.values()
        for item in getattr(model_admin, "menu", ())
    }
    english = (markdown.prose(DOCS / f"{guide}.md") for guide in GUIDES)
    assert {path for text in english for path in re.findall(r"\*\*(\w[^*\n]* → [^*\n]+)\*\*", text)} - menu == set()


def test_the_glossary_has_each_term_of_the_pages_in_the_same_words():
    def entry(term):
        with translation.override("zh-hans"):
            chinese = str(term.name)
        also = "" if chinese == str(term.name) else f" ({chinese})"
        return f"- **{capfirst(term.name)}**{also}. {term.meaning}"

    lines = markdown.text(DOCS / "glossary.md").splitlines()
    assert [entry(term) for term in TERMS.values() if entry(term) not in lines] == []
