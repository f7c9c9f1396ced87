"""Take the manual's screenshots, of a new demo and of the tutorial: `make pictures`.

pytest runs each `take_…` function, so that it has the suite's fixtures.
"""

import io
from types import SimpleNamespace

from PIL import Image

from tests.conftest import PASSWORD, sign_in
from tests.docs import tutorial
from tests.docs.markdown import DOCS

DESK = {"viewport": {"width": 1440, "height": 880}}
PHONE = {"viewport": {"width": 360, "height": 700}, "device_scale_factor": 1.5, "is_mobile": True, "has_touch": True}
SUFFIXES = {"en": "", "zh-CN": ".zh-CN"}
SET_PASSWORDS = f"""
from django.contrib.auth.hashers import make_password
User.objects.update(password=make_password({PASSWORD!r}))
"""


def save(page, name, part=None):
    page.wait_for_load_state("networkidle")
    page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO((part or page).screenshot(animations="disabled"))).convert("RGB")
    # With a palette it is a third of the size.
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(DOCS / f"images/{name}.png", optimize=True)


def signed_in(browser, url, username, screen=DESK, locale="en"):
    page = browser.new_page(**screen, locale=locale)
    page.set_default_timeout(120_000)
    sign_in(page, url, SimpleNamespace(username=username))
    return page


def take_empty_install(browser, installation):
    installation.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    installation.start_migrated()
    installation.run("createsuperuser", "--noinput", "--username", "admin", "--email", "")
    save(signed_in(browser, installation.serve(), "admin"), "first-steps")


def take_sample_ledger(browser, installation):
    terminal = tutorial.Terminal(installation)
    url = terminal.url
    page, chinese = (signed_in(browser, url, tutorial.USERNAME, locale=locale) for locale in SUFFIXES)

    def save_both(name):
        save(page, name)
        chinese.goto(page.url)
        save(chinese, name + SUFFIXES["zh-CN"])

    tutorial.open_risk_list(page)
    save_both("tutorial-list")
    tutorial.open_first_slope(page)
    tutorial.inspect(page)
    tutorial.approve(page, url)
    tutorial.open_risk_list(page)
    tutorial.open_first_slope(page)
    save_both("tutorial-slope")


def manager(browser, url):
    page = signed_in(browser, url, "manager")
    save(page, "dashboard")
    tutorial.open_risk_list(page)
    save(page, "risk-list")
    tutorial.open_from_menu(page, "Monitoring", "Storm page")
    save(page, "storm")
    tutorial.open_from_menu(page, "Measures", "One year's programme")
    page.fill("[name=budget]", "2000000")
    page.get_by_role("button", name="Plan", exact=True).click()
    page.get_by_text("Accept the programme").wait_for()
    save(page, "programme")
    tutorial.open_from_menu(page, "Measures", "Several years' programmes")
    page.locator("#result_list tbody a").first.click()
    save(page, "years")
    tutorial.open_from_menu(page, "Measures", "Budget forecasts")
    page.get_by_role("link", name="Compare budgets").first.click()
    page.fill("[name=budgets]", "500,000 1,000,000 3,000,000")
    page.get_by_role("button", name="Confirm").click()
    page.wait_for_url("**/forecast/*/change/")
    save(page, "forecast")


def engineer(browser, url):
    page = signed_in(browser, url, "engineer")
    tutorial.open_from_menu(page, "Inspections", "Review queue")
    page.locator("#result_list tbody a").first.click()
    save(page, "review")
    page.goto(f"{url}/admin/scoring/score/?cause=stability&grade=C")
    page.locator("tbody").get_by_role("link").first.click()
    save(page, "slope")
    tutorial.open_from_menu(page, "Register", "Cross-sections")
    page.locator("#result_list tbody a").first.click()
    save(page, "section")


def administrator(browser, url):
    page = signed_in(browser, url, "admin")
    tutorial.open_from_menu(page, "Administration", "System status")
    # The rest of the page names this machine's folders.
    save(page, "status", page.locator(".card", has_text="Time zone").first)


def phones(browser, url):
    for locale, suffix in SUFFIXES.items():
        page = signed_in(browser, url, "inspector", PHONE, locale)
        page.locator(".listed").first.wait_for()
        save(page, f"field-visits{suffix}")
        page.locator(".listed").first.click()
        page.get_by_role("button", name="巡检" if suffix else "Inspect", exact=True).click()
        page.locator("[data-indicator] input").first.fill("6")
        save(page, f"field-form{suffix}")

        page = signed_in(browser, url, "contractor", PHONE, locale)
        page.locator("a[href^='/work/']", has_text="W-").last.click()
        save(page, f"contractor{suffix}")


def take_demo(browser, installation):
    url = installation.serve("demo")
    installation.python(SET_PASSWORDS)
    for person in (manager, engineer, administrator, phones):
        person(browser, url)
