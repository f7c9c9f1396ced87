import io
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from PIL import Image
from playwright.sync_api import expect

from maintenance.models import Visit, WorkOrder, WorkPhoto, WorkReport
from maintenance.services import acceptance, ordering, orders
from slopeasset.notices.audience import address_new_notices
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Delivery, Notice
from slopeasset.notices.wording import word
from slopes.models import Slope
from tests.conftest import member, sign_in
from tests.maintenance.conftest import price
from tests.records import days_ago, edit, inspect, open_causes

OWN = "/api/v1/my-orders/"


def jpeg():
    file = io.BytesIO()
    Image.new("RGB", (64, 48), "green").save(file, "JPEG")
    return file.getvalue()


@pytest.fixture
def order(slope, contractor):
    inspect(slope, ago=3, D1=20)
    price(D1=10)
    ordering.raise_orders(Slope.objects.all(), contractor, instructions="Take the spoil away")
    return orders.amend(WorkOrder.objects.get(), notes="Office only")


def test_a_contractor_sees_only_their_own_orders_and_only_while_they_work_there(order, contractor, api, client, south):
    [row] = api(contractor).get(OWN).json()["results"]
    assert row.keys() == {
        *("id", "slope", "name", "place", "longitude", "latitude", "title", "quantity", "unit"),
        *("instructions", "deadline", "status", "finished_on", "reports"),
    }
    client.force_login(contractor)
    page = client.get(f"/work/{order.pk}/").text
    assert ("Take the spoil away" in page, "Office only" in page) == (True, False)
    assert api(contractor).post(f"/api/v1/work-orders/{order.pk}/finish/", {}).status_code == 403

    acceptance.report_done(order, contractor, uuid4(), 20, "Ours")
    rival = member("rival", "contractor", order.slope.district)
    orders.amend(order, owner=rival)
    assert client.get(f"/work/{order.pk}/").status_code == 404
    assert api(rival).get(f"{OWN}{order.pk}/").json()["reports"] == []
    edit(order.slope, district=south)
    assert api(rival).get(OWN).json()["results"] == []
    assert WorkOrder.objects.ownerless().exists()


def test_a_report_is_stored_whole_and_once(order, contractor, api):
    report = {"id": uuid4(), "quantity": 25, "note": "Done"}

    def send(*contents, **changes):
        photos = [SimpleUploadedFile(f"{number}.jpg", content) for number, content in enumerate(contents)]
        return api(contractor).post(f"{OWN}{order.pk}/report/", report | changes | {"photos": photos}, "multipart")

    assert send(jpeg(), b"text").json() == {"photos": ["1.jpg: This is not a whole JPEG, PNG or WebP image."]}
    assert "before it was ordered" in send(finished_on=days_ago(1)).text
    assert not WorkReport.objects.exists()
    answers = [send(jpeg()), send(jpeg()), send(jpeg(), quantity=30), send(id=uuid4())]
    assert [answer.status_code for answer in answers] == [201, 200, 400, 400]
    assert (WorkOrder.objects.reported().get().status, WorkPhoto.objects.count()) == ("started", 1)
    assert api(contractor).get(WorkPhoto.objects.get().get_absolute_url()).status_code == 403


def test_acceptance_finishes_the_order_and_reopening_puts_everything_back(order, contractor, engineer, manager, api):
    report, _ = acceptance.report_done(order, contractor, uuid4(), 25)
    seen_by_manager, url = WorkReport.objects.get(), f"/api/v1/work-reports/{report.pk}/"
    assert api(contractor).post(url + "accept/", {}).status_code == 403
    assert api(engineer).post(url + "accept/", {"actual_cost": 300}).json()["decided_by"] == "engineer"
    with pytest.raises(ValidationError, match=r"Accepted \(engineer\)"):
        acceptance.send_back(seen_by_manager, manager, "Too late")
    order.refresh_from_db()
    assert (order.status, order.quantity, order.estimated_cost, order.actual_cost) == ("finished", 25, 250, 300)
    assert (open_causes(order.slope), Visit.objects.open().count()) == ({"health"}, 1)

    reopen = f"/api/v1/work-orders/{order.pk}/reopen/"
    row = api(manager).post(reopen, {"reason": "Wrong order"}).json()
    shown = ("status", "quantity", "estimated_cost", "actual_cost", "finished_on", "is_reported")
    assert [row[name] for name in shown] == ["started", 20, 200, None, None, True]
    assert (Visit.objects.open().count(), api(manager).post(reopen, {"reason": "Again"}).status_code) == (0, 400)
    assert api(manager).post(url + "accept/", {}).status_code == 200
    assert Visit.objects.open().count() == 1

    inspect(order.slope, D1=16)
    ordering.raise_orders(Slope.objects.all(), contractor)
    assert "now open for the same work" in api(manager).post(reopen, {"reason": "Again"}).text


def test_whoever_accepts_is_told_of_a_quantity_far_from_the_one_ordered(order, contractor, engineer, client):
    acceptance.report_done(order, contractor, uuid4(), 2000)
    client.force_login(engineer)
    page = client.get(order.get_absolute_url()).text
    assert "far from the 20" in page and "changes the estimate to 20,000." in page


def test_nobody_accepts_their_own_report_even_by_finishing(order, engineer):
    report, _ = acceptance.report_done(orders.amend(order, owner=engineer), engineer, uuid4(), 20)
    with pytest.raises(ValidationError, match="own report"):
        acceptance.accept(report, engineer)
    with pytest.raises(ValidationError, match="awaits acceptance"):
        orders.finish(order)
    orders.cancel(order, "Not needed")
    assert WorkReport.objects.get().status == "lapsed"


def test_each_side_is_told_and_a_contractor_hears_nothing_else(
    settings, order, contractor, engineer, north, mailoutbox
):
    settings.EMAIL_URL = "memorymail://"
    rival = member("rival", "contractor", north)
    notify(Notice.Kind.FAILURE, "one", order.slope_id, also_to=[contractor.pk])
    report, _ = acceptance.report_done(order, contractor, uuid4(), 20)
    acceptance.send_back(report, engineer, "The toe drain is still blocked")
    acceptance.accept(acceptance.report_done(order, contractor, uuid4(), 20)[0], engineer)
    orders.reopen(order, "Office only")
    Notice.objects.update(addressed=False)
    address_new_notices()

    def heard(user):
        return [word(one.notice, user) for one in Delivery.objects.filter(user=user).order_by("notice")]

    subjects = [message.subject.split(":")[0] for message in heard(contractor)]
    assert subjects == ["New work order", "Report returned", "Report accepted", "Work order reopened"]
    assert ("still blocked" in str(heard(contractor)), "Office only" in str(heard(contractor))) == (True, False)
    assert (heard(rival), str(heard(engineer)).count("Work reported done")) == ([], 2)
    assert len([mail for mail in mailoutbox if mail.to == [contractor.email]]) >= 3


def test_an_inspector_is_told_of_their_order_and_led_to_it(settings, order, inspector, client, mailoutbox):
    settings.EMAIL_URL, settings.SITE_URL = "memorymail://", "http://testserver"
    orders.amend(order, owner=inspector)
    [mail] = [mail for mail in mailoutbox if mail.to == [inspector.email]]
    assert ("New work order" in mail.subject, "http://testserver/work/" in mail.body) == (True, True)
    client.force_login(inspector)
    assert client.get("/field/session/").json()["urls"]["work"] == "/work/"
    assert 'href="/field/"' in client.get("/work/").text


def test_a_contractor_cannot_read_the_schema_which_names_the_agencys_own_fields(contractor, client):
    client.force_login(contractor)
    assert [client.get(f"/api/v1/{page}/").status_code for page in ("schema", "docs")] == [403, 403]


def at_once(*steps):
    """What each returned, or None where it was refused."""
    barrier = Barrier(len(steps))

    def take(step):
        barrier.wait()
        try:
            return step()
        except ValidationError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(len(steps)) as pool:
        return list(pool.map(take, steps))


def test_two_at_the_same_moment_make_one_report_and_one_acceptance(
    transactional_db, order, contractor, engineer, manager
):
    report_id = uuid4()
    sent = at_once(*[lambda: acceptance.report_done(WorkOrder.objects.get(), contractor, report_id, 20)] * 2)
    assert sorted(is_new for _report, is_new in sent) == [False, True]
    first, second = WorkReport.objects.get(), WorkReport.objects.get()
    accepted = at_once(lambda: acceptance.accept(first, engineer), lambda: acceptance.accept(second, manager))
    assert (accepted.count(None), Visit.objects.count()) == (1, 1)


@pytest.mark.browser
def test_a_contractor_reports_from_a_phone_with_a_poor_signal(browser, live_server, order, contractor, engineer):
    phone = browser.new_context(viewport={"width": 360, "height": 700})
    page, office, errors = phone.new_page(), browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    sign_in(page, live_server.url, contractor)
    page.get_by_text("Clear drains").click()
    page.get_by_role("button", name="Start work").click()
    expect(page.get_by_text("Under way")).to_be_visible()
    page.get_by_label("What was done").fill("Cleared both drains")
    page.get_by_label("Quantity done").fill("22,5")
    page.reload()
    expect(page.get_by_label("What was done")).to_have_value("Cleared both drains")
    files = {"drain.jpg": jpeg(), "broken.jpg": b"text"}
    page.set_input_files("[type=file]", [{"name": it, "mimeType": "image/jpeg", "buffer": files[it]} for it in files])
    expect(page.get_by_role("alert")).to_contain_text("broken.jpg")
    phone.set_offline(True)
    page.get_by_role("button", name="Send the report").dblclick()
    expect(page.get_by_role("alert")).to_contain_text("no signal")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    phone.set_offline(False)
    expect(page.get_by_text("Your report: Awaiting acceptance")).to_be_visible()
    assert (WorkReport.objects.get().quantity, WorkPhoto.objects.count()) == (22.5, 1)

    sign_in(office, live_server.url + order.get_absolute_url(), engineer)
    office.get_by_role("link", name="Return the report").click()
    office.fill("[name=reason]", "The toe drain is still blocked")
    office.click("[name=confirmed]")
    expect(office.get_by_text("Why it was returned")).to_be_visible()
    page.reload()
    expect(page.get_by_text("still blocked")).to_be_visible()
    page.get_by_role("button", name="Send the report").click()
    expect(page.get_by_text("Your report: Awaiting acceptance")).to_be_visible()
    office.reload()
    office.get_by_role("link", name="Accept the report").click()
    office.dblclick("[name=confirmed]")
    expect(office.get_by_text("N-1: Accepted").first).to_be_visible()
    assert (WorkOrder.objects.get().status, Visit.objects.count(), errors) == ("finished", 1, [])
