"""The field app on the phones that inspectors have. Every test of it in Chromium runs without the newer APIs."""

import io
import re

import pytest
from django.urls import reverse
from PIL import Image

from inspections.models import Inspection, Photo
from tests.conftest import PASSWORD, chromium, sign_in
from tests.inspections.phone import Phone
from tests.inspections.posts import camera_exif, image
from tests.inspections.webkit import webkit
from tests.records import make_slope

pytestmark = [pytest.mark.browser, pytest.mark.any_database]


def marker_in_a_frame(browser, url, user, slope):
    """The printed marker as a camera sees it: small, askew and against rock."""
    page = browser.new_page(viewport={"width": 600, "height": 800})
    sign_in(page, url + reverse("field:marker", args=[slope.pk]), user)
    marker = Image.open(io.BytesIO(page.screenshot())).convert("RGB").resize((360, 480))
    frame, content = Image.new("RGB", (640, 480), "grey"), io.BytesIO()
    frame.paste(marker.rotate(8, Image.Resampling.BILINEAR, fillcolor="grey"), (140, 0))
    frame.save(content, "JPEG", quality=60)
    return content.getvalue()


def test_an_old_phone_scans_a_marker_with_no_signal(browser, link, tmp_path, inspector, north):
    frame = marker_in_a_frame(browser, link.url, inspector, make_slope("甲/12+3", district=north, name="Quarry cut"))
    (feed := tmp_path / "camera.mjpeg").write_bytes(frame)
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={feed}",
    ]
    phone = Phone(browser.browser_type.launch(executable_path=chromium(), args=flags), link)
    phone.start(inspector)
    newer = "[Object.hasOwn, AbortSignal.timeout, [].at, document.body.replaceChildren, window.HTMLDialogElement]"
    assert phone.page.evaluate(f"[...{newer}, window.jsQR].map(found => typeof found)") == ["undefined"] * 6
    phone.signal(False)
    phone.page.reload()

    phone.page.evaluate("() => { navigator.mediaDevices.getUserMedia = () => Promise.reject(new Error('Denied')) }")
    phone.tap("Find", "#tabs")
    phone.tap("Scan a marker")
    phone.sees("The camera did not start")
    for content, shown in ((image(), "No marker was found"), (frame, "Quarry cut")):
        phone.page.get_by_label("Photograph it").set_input_files({"name": "p.jpg", "mimeType": "", "buffer": content})
        phone.sees(shown)

    phone.page.reload()
    phone.tap("Find", "#tabs")
    phone.sees("Quarry cut", 0)
    phone.tap("Scan a marker")
    phone.page.wait_for_url(re.compile("#/slope/"))
    phone.sees("Quarry cut")
    assert phone.errors == []


def test_in_webkit_a_slope_is_scanned_and_inspected_with_no_signal(browser, link, tmp_path, inspector, slope):
    (marker := tmp_path / "marker.jpg").write_bytes(marker_in_a_frame(browser, link.url, inspector, slope))
    (photo := tmp_path / "photo.jpg").write_bytes(image((2000, 1500), exif=camera_exif()))
    with webkit(tmp_path) as safari:
        safari.open(f"{link.url}/field/")
        safari.type("//*[@name='username']", inspector.username)
        safari.type("//*[@name='password']", PASSWORD)
        safari.click("//*[@type='submit']")
        safari.sees("Slopes kept on this phone")
        safari.find("//*[@data-offline='ready']")
        link.is_down = True
        safari.open(f"{link.url}/field/?again#/find")
        safari.sees("No connection")
        safari.tap("Scan a marker")
        safari.type("//input[@type='file']", str(marker))
        safari.tap("Inspect")
        safari.type("//*[@id='G1']", "80")
        safari.tap("flowing")
        safari.type("//*[@data-indicator='G1']//input[@type='file']", str(photo))
        safari.find("//*[@data-indicator='G1']//img")
        safari.tap("No defects", "//*[@data-group='drains']")
        safari.tap("Send the inspection")
        safari.tap("Yes, send it")
        safari.find("//*[@data-state='queued']")
        link.is_down = False
        safari.run("dispatchEvent(new Event('online'))")
        safari.find("//*[@data-state='sent']")
    assert Inspection.objects.get().answers == {"D1": 0, "D2": 0, "G1": 80, "G4": "flowing"}
    assert Image.open(Photo.objects.get().file.path).size == (1200, 1600)
