// The report of work done. What is typed stays on the phone until the server has it, and sending is safe to repeat.
import { exifBlock, imageOf, smaller } from "../field/shrink.js";

const TYPED = ["quantity", "finished_on", "note"];
const RETRY_MS = 20 * 1000;
const PATIENCE_MS = 5 * 60 * 1000;

const form = document.getElementById("report");
const words = form?.dataset;
const photos = new Set();
let reading = Promise.resolve();
let isSending = false;
let retry;

function say(...lines) {
    const outcome = document.getElementById("outcome");
    outcome.textContent = lines.join("\n");
    outcome.hidden = !lines.length;
}

function keepDraft() {
    const typed = Object.fromEntries(TYPED.map((name) => [name, form.elements[name].value]));
    localStorage.setItem(words.draft, JSON.stringify({ ...typed, hadPhotos: photos.size > 0 }));
}

function restoreDraft() {
    const draft = JSON.parse(localStorage.getItem(words.draft));
    if (!draft) return;
    for (const name of TYPED) form.elements[name].value = draft[name];
    if (draft.hadPhotos) say(words.photosLost);
}

async function addPhotos(files) {
    const refusals = [];
    for (const file of files) {
        const image = await imageOf(file);
        if (!image) refusals.push(`${file.name}: ${words.unreadable}`);
        else if (photos.size >= Number(words.mostPhotos)) refusals.push(`${file.name}: ${words.tooMany}`);
        else {
            const [bytes, exif] = await Promise.all([smaller(image), exifBlock(file)]);
            showPhoto({ name: file.name, file: new Blob([bytes], { type: "image/jpeg" }), exif: new Blob([exif ?? ""]) });
        }
    }
    say(...refusals);
    keepDraft();
}

function showPhoto(photo) {
    const [row, image, remove] = ["div", "img", "button"].map((tag) => document.createElement(tag));
    Object.assign(image, { src: URL.createObjectURL(photo.file), alt: photo.name, height: 96 });
    Object.assign(remove, { type: "button", textContent: words.remove });
    remove.addEventListener("click", () => {
        photos.delete(photo);
        row.remove();
    });
    row.className = "spread";
    row.append(image, remove);
    photos.add(photo);
    document.getElementById("photos").append(row);
}

/** Resolves to undefined if no answer came, in which case the report may or may not have arrived. */
async function post() {
    const body = new FormData(form);
    const headers = { "X-CSRFToken": body.get("csrfmiddlewaretoken") };
    body.delete("csrfmiddlewaretoken");
    // Some keypads have only a comma. Before three digits it may mark thousands, so the server refuses that.
    body.set("quantity", body.get("quantity").replace(/,(\d{1,2})$/, ".$1"));
    for (const photo of photos) {
        body.append("photos", photo.file, photo.name);
        body.append("exif", photo.exif, "exif");
    }
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
    try {
        const response = await fetch(form.action, { method: "POST", body, headers, signal: patience.signal });
        return response.status < 500 ? response : undefined;
    } catch (noSignal) {
        console.info(noSignal);
        return undefined;
    } finally {
        clearTimeout(timer);
    }
}

function stopRetrying() {
    clearTimeout(retry);
    retry = undefined;
}

async function send() {
    if (isSending) return;
    stopRetrying();
    keepDraft();
    document.getElementById("send").disabled = isSending = true;
    say(words.sending);
    await reading;
    const response = await post();
    // A hotspot's own page can answer 200 too, so the answer must name this report.
    const answer = (await response?.json().catch(() => undefined)) ?? {};
    if (response?.ok && answer.id === form.elements.id.value) {
        localStorage.removeItem(words.draft);
        photos.clear();
        location.reload();
        return;
    }
    document.getElementById("send").disabled = isSending = false;
    if (!response || response.ok) {
        say(words.noSignal);
        retry = setTimeout(send, RETRY_MS);
    } else if ([401, 403].includes(response.status)) say(words.signedOut);
    else say(words.refused, ...Object.values(answer).flat());
}

if (form) {
    restoreDraft();
    form.addEventListener("input", keepDraft);
    form.querySelector("[type=file]").addEventListener("change", ({ target }) => {
        const files = [...target.files];
        target.value = "";
        reading = reading.then(() => addPhotos(files)).catch(() => say(words.unreadable));
    });
    form.addEventListener("submit", (event) => {
        event.preventDefault();
        send();
    });
    addEventListener("online", () => retry && send());
    // The photos are held only by this page.
    addEventListener("beforeunload", (event) => {
        if (photos.size) {
            event.preventDefault();
            event.returnValue = true;
        }
    });
}
