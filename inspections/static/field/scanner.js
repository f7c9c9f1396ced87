// Reading a slope's marker inside the app. An iPhone's camera app would open a second copy, without the drafts.
import { banner, button, el, fill, modal, quiet } from "./dom.js";
import { fileButton } from "./photo-picker.js";
import { imageOf } from "./shrink.js";

const DECODER = new URL("vendor/jsQR-1.4.0.js", import.meta.url);
const FRAME_PAUSE_MS = 150;
const FRAME_SIDE = 800;
// The decoder finds a small code best in a large copy of a photo, and a close or grainy one in a small copy.
const PHOTO_SIDES = [1600, 800, 400];

let decoder;

/** It is as large as the rest of the app, so it is not run until somebody scans. */
function loadDecoder() {
    if (!decoder) {
        decoder = new Promise((resolve, reject) => {
            document.head.append(el("script", { src: DECODER, onload: () => resolve(window.jsQR), onerror: reject }));
        }).catch(() => (decoder = undefined));
    }
    return decoder;
}

/** The text of the QR code in an image or a video's frame, or undefined. */
function decode(jsQR, source, width, height, longestSide) {
    const scale = Math.min(1, longestSide / Math.max(width, height));
    const canvas = el("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    const context = canvas.getContext("2d");
    context.drawImage(source, 0, 0, canvas.width, canvas.height);
    const pixels = context.getImageData(0, 0, canvas.width, canvas.height);
    // Safari holds a canvas's memory long after it is dropped, and then refuses new ones.
    canvas.width = 0;
    return jsQR(pixels.data, pixels.width, pixels.height, { inversionAttempts: "dontInvert" })?.data;
}

/** Resolves to the code of the slope on a marker, or to undefined if the user goes back. */
export async function scanMarker() {
    const video = el("video", { playsinline: true, hidden: true });
    const advice = el("div", { "aria-live": "polite" }, quiet(gettext("Point the camera at the marker's QR code.")));
    const complain = (text) => fill(advice, banner(text, "bad"));
    const dialog = modal(gettext("Scan a marker"), [
        video,
        advice,
        el(
            "div",
            { class: "row" },
            button(gettext("Go back"), () => dialog.close()),
            fileButton(gettext("Photograph it"), { capture: "environment" }, readPhoto),
        ),
    ]);

    function take(text) {
        const code = new URLSearchParams(text.split("?")[1]).get("slope");
        if (code) dialog.close(code);
        else complain(gettext("That QR code is not a slope's marker."));
    }

    async function readPhoto([file]) {
        const [jsQR, image] = await Promise.all([loadDecoder(), imageOf(file)]);
        if (!jsQR) return;
        for (const side of image ? PHOTO_SIDES : []) {
            const text = decode(jsQR, image, image.width, image.height, side);
            if (text) return take(text);
        }
        complain(gettext("No marker was found in that photo. Try again from closer."));
    }

    async function watch() {
        const jsQR = await loadDecoder();
        if (!jsQR) return complain(gettext("The scanner could not be loaded. Type the code that is on the marker."));
        let stream;
        try {
            stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment" } });
            Object.assign(video, { srcObject: stream, muted: true, hidden: false });
            dialog.closed.then(() => stream.getTracks().forEach((track) => track.stop()));
            await video.play();
        } catch {
            return complain(gettext("The camera did not start. Allow it for this site, or photograph the marker."));
        }
        while (video.isConnected) {
            const text = video.videoWidth && decode(jsQR, video, video.videoWidth, video.videoHeight, FRAME_SIDE);
            if (text) take(text);
            await new Promise((resolve) => setTimeout(resolve, FRAME_PAUSE_MS));
        }
    }

    watch();
    return dialog.closed;
}
