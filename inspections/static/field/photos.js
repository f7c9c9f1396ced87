// Making a photo smaller, keeping it, and packing it for the server.
// A photo is `fresh` until its first attempt, then `queued`, and at last `received` or `rejected`.
import { newId, now, position } from "./device.js";
import * as store from "./store.js";

const LONGEST_SIDE = 1600;
const QUALITY = 0.8;
const JUST_TAKEN_MS = 5 * 60 * 1000;

/** Resolves to undefined if the browser cannot read it. Unlike an old Safari's bitmap, an `<img>` is turned upright. */
export async function imageOf(file) {
    const image = new Image();
    image.src = URL.createObjectURL(file);
    const isRead = await new Promise((resolve) => {
        image.onload = () => resolve(true);
        image.onerror = () => resolve(false);
    });
    URL.revokeObjectURL(image.src);
    return isRead ? image : undefined;
}

/** Resolves to false if the browser cannot read the file as an image. */
export async function addPhoto(item, indicator, file) {
    const image = await imageOf(file);
    if (!image) return false;
    const [bytes, exif] = await Promise.all([smaller(image), exifBlock(file)]);
    const takenAt = now(file.lastModified).toISOString();
    const photo = { id: newId(), item: item.id, indicator, state: "fresh", takenAt, addedAt: Date.now() };
    await store.write(["photos", "files"], (photos, files) => {
        photos.put(photo);
        files.put({ id: photo.id, bytes, exif });
    });
    // Where the phone is now says nothing about an old photo.
    if (Date.now() - file.lastModified < JUST_TAKEN_MS) notePlace(photo);
    return true;
}

async function notePlace(photo) {
    const place = await position();
    if (place) await store.update("photos", photo.id, ["fresh"], { place });
}

async function smaller(image) {
    const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
    const canvas = document.createElement("canvas");
    canvas.width = Math.max(1, Math.round(image.width * scale));
    canvas.height = Math.max(1, Math.round(image.height * scale));
    const context = canvas.getContext("2d");
    // JPEG has no transparency, and would show it as black.
    context.fillStyle = "white";
    context.fillRect(0, 0, canvas.width, canvas.height);
    // Hairline cracks vanish under the default resampling.
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    const blob = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
    // Safari holds a canvas's memory long after it is dropped, and then refuses new ones.
    canvas.width = 0;
    return blob.arrayBuffer();
}

/** A JPEG's EXIF segment, which holds the camera's time and place and does not survive the canvas. */
async function exifBlock(file) {
    const head = new DataView(await file.slice(0, 2 ** 18).arrayBuffer());
    const [APP1, EXIF] = [0xffe1, 0x45786966];
    for (let at = 2; at + 8 < head.byteLength && head.getUint8(at) === 0xff; at += 2 + head.getUint16(at + 2)) {
        if (head.getUint16(at) === APP1 && head.getUint32(at + 4) === EXIF) {
            return head.buffer.slice(at + 4, at + 2 + head.getUint16(at + 2));
        }
    }
    return undefined;
}

export const removePhoto = (photo) =>
    store.write(["photos", "files"], (...stores) => stores.forEach((kept) => kept.delete(photo.id)));

export async function photoAddress(photo) {
    const { bytes } = await store.get("files", photo.id);
    return URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
}

/** The body to post, or undefined if another window has dealt with the photo. */
export async function photoForm({ id }, item) {
    // A position that comes after this is left out, since every attempt must post the same content.
    const photo = await store.update("photos", id, ["fresh", "queued"], { state: "queued" });
    const file = await store.get("files", id);
    if (!photo || !file) return undefined;
    const form = new FormData();
    const fields = { id, [item.kind]: item.id, indicator: photo.indicator, taken_at: photo.takenAt, ...photo.place };
    for (const [name, value] of Object.entries(fields)) form.set(name, value);
    form.set("file", new Blob([file.bytes], { type: "image/jpeg" }), "photo.jpg");
    if (file.exif) form.set("exif", new Blob([file.exif]), "exif");
    return form;
}
