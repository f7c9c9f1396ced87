import subprocess
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.conftest import sign_in
from tests.docs import markdown, tutorial


def test_the_chinese_tutorial_has_the_same_commands():
    assert markdown.shell_blocks(markdown.DOCS / "tutorial.zh-CN.md") == markdown.shell_blocks(tutorial.PAGE)


@pytest.mark.browser
def test_the_tutorial_leads_from_the_sample_ledger_to_work_orders(installation, browser):
    def promised(words):
        assert words in markdown.prose(tutorial.PAGE)
        return words

    # The reader has a real install too.
    installation.env["DATABASE_URL"] = f"sqlite:///{installation.folder}/real.sqlite3"
    terminal = tutorial.Terminal(installation)
    url = terminal.url
    assert promised("slopes: 25 new") in terminal.shown
    assert promised("0 need measures and 25 need assessment") in terminal.shown

    expect.set_options(timeout=30_000)
    page = browser.new_page()
    content = page.locator("#content")
    sign_in(page, url, SimpleNamespace(username=tutorial.USERNAME))
    tutorial.open_risk_list(page)
    tutorial.open_first_slope(page)
    promised("a likelihood of 4 times a consequence of 5")
    expect(content).to_contain_text("Likelihood 4 × consequence 5")

    tutorial.inspect(page)
    tutorial.approve(page, url)
    tutorial.open_risk_list(page)
    tutorial.open_first_slope(page)
    promised("grade D, so its risk is now 25")
    for words in ("1.5 m is grade D", "Likelihood 5 × consequence 5", "Why it needs measures"):
        expect(content).to_contain_text(words)

    content.get_by_role("link", name="Raise work orders").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text(promised("3 work orders were raised"))).to_be_visible()
    tutorial.open_from_menu(page, "Measures", "Work orders")
    for measure, price in (
        ("Scale or bolt the loose blocks", "Unpriced"),
        ("Clear the fall, and net or fence the face", "Unpriced"),
        ("Map the joints and loose blocks", "example"),
    ):
        expect(page.locator("#result_list tr", has_text=promised(measure))).to_contain_text(price)

    installation.kill(terminal.shell)
    subprocess.run(["bash", "-ec", markdown.shell_blocks(tutorial.PAGE)[-1]], cwd=installation.folder, check=True)
    assert list(installation.folder.iterdir()) == []
