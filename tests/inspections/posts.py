"""Short ways to post to the API, and images to post."""

import io
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image
from rest_framework.test import APIClient

from tests.records import NO_DEFECTS, days_ago

INSPECTIONS = "/api/v1/inspections/"


def as_user(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


def body(slope="N-1", ago=0, revises=None, **indicators):
    post = {"id": str(uuid4()), "slope": slope, "date": str(days_ago(ago)), "indicators": NO_DEFECTS | indicators}
    return post | ({"revises": revises} if revises else {})


def submit(user, **options):
    """Returns the stored inspection's id."""
    response = as_user(user).post(INSPECTIONS, body(**options))
    assert response.status_code == 201, response.data
    return response.data["id"]


def review(user, inspection_id, verdict, **fields):
    return as_user(user).post(f"{INSPECTIONS}{inspection_id}/{verdict}/", fields)


def image(size=(64, 48), kind="JPEG", colour="olive", mode="RGB", **options):
    content = io.BytesIO()
    Image.new(mode, size, colour).save(content, kind, **options)
    return content.getvalue()


def camera_exif():
    """1 May 2026 at 09:30 in UTC+8, at 22.5° S, 108.25° E, with the camera on its side."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.Exif] = {
        ExifTags.Base.DateTimeOriginal: "2026:05:01 09:30:00",
        ExifTags.Base.OffsetTimeOriginal: "+08:00",
    }
    exif[ExifTags.IFD.GPSInfo] = {1: "S", 2: (22.0, 30.0, 0.0), 3: "E", 4: (108.0, 15.0, 0.0)}
    return exif.tobytes()


def post_photo(user, content, **fields):
    form = {"id": str(uuid4()), "file": SimpleUploadedFile("photo.jpg", content)} | fields
    return as_user(user).post("/api/v1/photos/", form, format="multipart")
