// Keeping a photo, and packing it for the server.
// A photo is `fresh` until its first attempt, then `queued`, and at last `received` or `rejected`.
import { newId, now, position } from "./device.js";
import { exifBlock, imageOf, smaller } from "./shrink.js";
import * as store from "./store.js";

const JUST_TAKEN_MS = 5 * 60 * 1000;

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
