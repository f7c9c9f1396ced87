from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from inspections.models import Photo
from inspections.services import submissions
from inspections.services.images import examine
from tests.inspections.posts import as_user, camera_exif, image, post_photo, submit


@pytest.fixture
def inspection(inspector, slope):
    return submit(inspector)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_is_served_whole_and_only_to_those_who_may_see_the_slope(
    client, inspector, viewer, outsider, inspection, kind
):
    url = post_photo(inspector, image(kind=kind), inspection=inspection, indicator="R4").data["url"]
    response = as_user(viewer).get(url, HTTP_ACCEPT="image/*")
    assert (response.getvalue(), response["Content-Type"]) == (image(kind=kind), f"image/{kind.lower()}")
    assert as_user(outsider).get(url).status_code == 404
    assert client.get(url).status_code == 401


def test_a_photo_sent_twice_is_stored_once(inspector, inspection, settings):
    same = {"id": str(uuid4()), "inspection": inspection, "taken_at": "2026-05-01T01:00:00Z"}
    assert [post_photo(inspector, image(), **same).status_code for _ in range(2)] == [201, 200]
    assert post_photo(inspector, image(colour="red"), **same).status_code == 409
    assert len(list(settings.MEDIA_ROOT.rglob("*.jpg"))) == Photo.objects.count() == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a whole"),
        (lambda: image(kind="GIF"), "not a whole"),
        (lambda: image((800, 600))[:-2000], "not a whole"),
        (lambda: image() + bytes(10 * 2**20), "10 MB"),
        (lambda: image((8000, 7000), "PNG", 0, "1"), "megapixels"),
    ],
)
def test_what_is_not_a_whole_image_within_the_limits_is_refused(inspector, inspection, content, cause):
    response = post_photo(inspector, content(), inspection=inspection)
    assert response.status_code == 400 and cause in response.data["file"][0]
    assert not Photo.objects.exists()


def test_a_photo_needs_a_record_that_the_sender_may_see_and_that_has_room(inspector, outsider, inspection, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_PHOTOS", 1)
    assert post_photo(inspector, image()).status_code == 400
    assert post_photo(inspector, image(), inspection=inspection, taken_at="0001-01-01T00:00").status_code == 400
    assert post_photo(outsider, image(), inspection=inspection).status_code == 400
    assert [post_photo(inspector, image(), inspection=inspection).status_code for _ in range(2)] == [201, 400]


def test_the_cameras_time_and_place_are_kept(inspector, inspection):
    post_photo(inspector, image(exif=camera_exif()), inspection=inspection, longitude=1, latitude=1)
    photo = Photo.objects.get()
    assert (photo.taken_at, photo.longitude, photo.latitude) == (datetime(2026, 5, 1, 1, 30, tzinfo=UTC), 108.25, -22.5)


def damaged(content):
    def spoil(changes):
        spoilt = bytearray(content)
        for position, byte in changes:
            spoilt[position] = byte
        return bytes(spoilt)

    return st.lists(st.tuples(st.integers(0, len(content) - 1), st.integers(0, 255)), max_size=6).map(spoil)


@pytest.mark.filterwarnings("ignore")
@given(damaged(camera_exif()))
def test_damaged_metadata_never_costs_the_photo(exif):
    found = examine(ContentFile(image()), exif).time_and_place
    assert abs(found.get("latitude", 0)) <= 90 and abs(found.get("longitude", 0)) <= 180


@pytest.mark.filterwarnings("ignore")
@given(st.one_of(damaged(image((8, 8), kind, exif=camera_exif())) for kind in ("JPEG", "PNG", "WEBP")))
def test_a_damaged_image_is_taken_or_refused_but_never_crashes(content):
    with suppress(ValidationError):
        assert examine(ContentFile(content)).extension in ("jpg", "png", "webp")
