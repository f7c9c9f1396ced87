"""The import pages' buttons act once, however often they are pressed, and say what happened."""

import pytest
from django.urls import reverse

from slopeasset.common.models import Job
from slopeasset.tabular.models import Import
from slopes.models import Slope
from tests.pages import form_of
from tests.slopeasset.tabular.helpers import upload, upload_of

pytestmark = pytest.mark.usefixtures("jobs_run_at_commit")
REPEATED = "sent more than once"
LEDGER = "code,height\nN-7,12\n"


@pytest.fixture(autouse=True)
def signed_in(client, manager):
    client.force_login(manager)


def test_a_file_is_uploaded_once_but_a_mended_one_of_the_same_size_is_new(client):
    url = reverse("admin:slopeasset_import_add")
    form = form_of(client.get(url)) | {"table": "slopes"}
    texts = (LEDGER, LEDGER, LEDGER.replace("12", "21"))
    pages = [client.post(url, form | {"file": upload_of(text)}, follow=True) for text in texts]
    first, mended = Import.objects.order_by("pk")
    assert [page.context["record"] for page in pages] == [first, first, mended]
    assert [REPEATED in page.text for page in pages] == [False, True, False]


def test_a_mended_file_is_uploaded_once(client):
    form = form_of(upload(client, "code,height\nN-7,tall\n")) | {"mend": ""}
    url = Import.objects.get().get_absolute_url()
    for _click in range(2):
        page = client.post(url, form | {"file": upload_of(LEDGER)}, follow=True)
    assert Import.objects.count() == 2 and REPEATED in page.text


def test_import_and_undo_each_act_once_and_an_old_page_is_told_what_became_of_the_file(client):
    form = form_of(upload(client, LEDGER)) | {"store": "all"}
    record = Import.objects.get()
    url, undo_url = record.get_absolute_url(), reverse("admin:slopeasset_import_undo", args=[record.pk])
    other_tab = form_of(client.get(url)) | {"store": "all"}
    third_tab = form_of(client.get(url)) | {"store": "all"}
    for _click in range(2):
        page = client.post(url, form, follow=True)
    assert "Imported. " in page.text and REPEATED in page.text
    assert "has already been imported" in client.post(url, other_tab, follow=True).text
    assert Job.objects.filter(work="import_file").count() == 1

    form = form_of(client.get(undo_url))
    for _click in range(2):
        page = client.post(undo_url, form, follow=True)
    assert "This import was undone on" in page.text and REPEATED in page.text
    assert "imported and then undone" in client.post(url, third_tab, follow=True).text
    assert Slope.objects.get().retired
