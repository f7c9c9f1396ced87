"""An engineer never vouches for values that changed while the add form was open."""

import pytest

from slopes.models import Assessment, CrossSection
from tests.pages import form_of
from tests.records import edit, open_causes


@pytest.fixture(params=[Assessment, CrossSection])
def model(request):
    return request.param


@pytest.fixture
def address(client, engineer, slope, model):
    client.force_login(engineer)
    return f"/admin/slopes/{model._meta.model_name}/add/?slope={slope.pk}"


def test_an_add_form_says_what_worsened_and_the_second_try_goes_through(client, slope, model, address):
    typed = form_of(client.get(address)) | {"state": "stable", "reference": "Report 7"}
    edit(slope, cohesion=2, friction_angle=12)
    page = client.post(address, typed)
    assert "Cohesion (kPa): 25.0 → 2.0" in page.text
    assert not model.objects.exists() and open_causes(slope) == {"stability"}
    assert client.post(address, form_of(page)).status_code == 302 and model.objects.exists()


def test_a_change_that_it_does_not_vouch_for_holds_nothing(client, slope, address):
    typed = form_of(client.get(address)) | {"state": "stable"}
    edit(slope, name="North cutting")
    assert client.post(address, typed).status_code == 302
