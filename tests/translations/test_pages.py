"""Pages as a Chinese reader sees them. English that is left was never marked, or never translated."""

import re
from html.parser import HTMLParser

import pytest
from playwright.sync_api import expect

from scoring.models import TrainedModel
from scoring.services.training.registry import starter_card
from tests.api import world
from tests.api.addresses import addresses
from tests.conftest import sign_in
from tests.records import edit, inspect

pytestmark = pytest.mark.any_database

# Units, formats, and names that Chinese engineers write this way too.
KEPT_IN_ENGLISH = {
    *("mm", "cm", "km", "ft", "in", "mi", "min", "kN", "kPa"),
    *("ru", "kh", "ci", "mb", "Fr", "Vp", "Hp", "Mp", "sin", "cos", "tan"),  # the symbols of equations
    *("Bishop", "Spencer", "Morgenstern", "Price", "Janbu", "Hoek", "Brown"),  # methods go by their authors' names
    *("GeoJSON", "GeoPackage", "Shapefile", "Webhook", "JavaScript", "Cookie", "XGBoost", "Shift", "slopeasset"),
    *("Teams", "Slack", "Twilio", "Redis", "beat"),
    *("English", "en", "zh", "hans", "utf", "Asia", "Shanghai"),  # the names of languages, encodings and time zones
}
# What tests/api/world.py names after its agency and district; addresses; folders; ids; versions; the authors of cases.
NOT_OURS = re.compile(
    r"(全局|北区)[ ._-][a-z@.]+|http\S+| /\S+|(starter-)?[0-9a-fA-F]{8,}|[\w-]+ \d+\.\d+\.\d+|Sah 等.*Sensors"
)
# Stored values and password hashes are shown there as they are.
RAW_PAGES = re.compile(r"/auditentry/|/user/\d+/change/")
WORD = re.compile("[A-Za-z]{2,}")


def english_in(text, users_words=()):
    """Words with a small letter in them: codes and abbreviations are in capitals."""
    return (
        {word for word in WORD.findall(NOT_OURS.sub("", text)) if not word.isupper()}
        - KEPT_IN_ENGLISH
        - set(users_words)
    )


class Reader(HTMLParser):
    """The text that is shown or read aloud, without code and without the names that the icon font draws."""

    def __init__(self, page):
        super().__init__()
        self.texts, self.is_prose = [], True
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        is_icon = "material-symbols" in (attributes.get("class") or "")
        self.is_prose = tag not in ("script", "style", "code", "pre", "kbd", "textarea") and not is_icon
        self.texts += [attributes.get(name) or "" for name in ("title", "alt", "placeholder", "aria-label")]

    def handle_endtag(self, tag):
        self.is_prose = True

    def handle_data(self, data):
        if self.is_prose:
            self.texts.append(data)


def test_no_page_shows_english(db, client, settings, administrator):
    settings.LANGUAGE_CODE = "zh-hans"  # for the import, whose report is worded when it runs
    world.add_agency_records("全局")
    world.add_district("北区")
    TrainedModel.objects.create(method="default", task="stability", card=starter_card(), libraries={})
    edit(administrator, username="管理员", email="", language="zh-hans")
    client.force_login(administrator)
    records = {model: rows[-1:] for model, rows in world.records().items()}
    urls = [address.url for address in addresses(records) if not address.is_api and not RAW_PAGES.search(address.url)]
    left, shown = {}, 0
    for url in [*urls, "/admin/maintenance/programme/plan/?budget=1000000"]:
        response = client.get(url)
        if "html" in response.get("Content-Type", "") and response.content:
            shown += 1
            for text in Reader(response.text).texts:
                if english_in(text, ["code", "height"] if "/import/" in url else []):  # the file's headers
                    left.setdefault(" ".join(text.split()), url)
    assert shown > 80
    assert not left, "\n".join(f"{url}: {text[:200]}" for text, url in left.items())


@pytest.mark.browser
def test_an_inspector_chooses_chinese_and_the_field_app_shows_no_english(live_server, browser, inspector, slope):
    inspect(slope, ago=400, R4=25)
    page = browser.new_page(viewport={"width": 360, "height": 740})
    sign_in(page, f"{live_server.url}/field/", inspector)
    expect(page.get_by_text("Slopes kept on this phone")).to_be_visible(timeout=30_000)
    page.get_by_role("button", name="简体中文").click()

    def shows(heading):
        expect(page.get_by_text(heading).first).to_be_visible(timeout=30_000)
        assert english_in(page.locator("body").text_content(), [inspector.username, "North"]) == set()

    shows("本机已保存边坡")
    page.get_by_text("N-1").first.click()
    shows("上报失稳")
    page.get_by_role("button", name="巡检", exact=True).click()
    shows("提交巡检记录")
    page.locator("#tabs").get_by_text("发件箱").click()
    shows("没有待发送的内容")
    page.locator("#tabs").get_by_text("查找").click()
    shows("附近边坡")
