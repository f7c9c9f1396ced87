// Empties the outbox. Nothing leaves it until the server has answered with its id.
import { config } from "./config.js";
import { notInFuture, now } from "./device.js";
import { format } from "./dom.js";
import { KINDS, discard, isNewSlope, isReport, listItems } from "./items.js";
import { photoForm } from "./photos.js";
import { connect, post } from "./server.js";
import * as store from "./store.js";

const SENT_ITEMS_KEPT = 30;

const isWaiting = (photo) => photo.state === "fresh" || photo.state === "queued";

/** Tries everything once. Resolves to whether nothing is left to try again. */
export async function sendAll() {
    const tried = new Set();
    for (;;) {
        // Looked up afresh, so that an urgent report overtakes photos that were already waiting.
        const waiting = jobs(await listItems());
        const job = waiting.find(({ id }) => !tried.has(id));
        if (!job) {
            await tidy();
            return waiting.length === 0;
        }
        tried.add(job.id);
        if (!(await job.send()) && !(await connect())) return false;
    }
}

function jobs(items) {
    // A report may be about a new slope, so those go first.
    items.sort((a, b) => isNewSlope(b) - isNewSlope(a) || isReport(b) - isReport(a));
    const records = items.filter((item) => item.state === "queued" && !item.awaitsSlope);
    const photos = items
        .filter((item) => item.state === "received")
        .flatMap((item) => item.photos.filter(isWaiting).map((photo) => [photo, item]));
    return [
        ...records.map((item) => ({ id: item.id, send: () => sendItem(item) })),
        ...photos.map(([photo, item]) => ({ id: photo.id, send: () => sendPhoto(photo, item) })),
    ];
}

async function sendItem({ id }) {
    const firstAttempt = ({ tried, body }) =>
        tried ? {} : { body: body.date ? notInFuture(body) : body, tried: true };
    const item = await store.update("items", id, ["queued"], firstAttempt);
    return Boolean(item) && settle("items", id, await post(KINDS[item.kind].path, item.body));
}

async function sendPhoto(photo, item) {
    const form = await photoForm(photo, item);
    return Boolean(form) && settle("photos", photo.id, await post("photos/", form));
}

/** Records the server's answer, and resolves to whether it confirms the post. */
async function settle(name, id, reply) {
    // A Wi-Fi portal also answers 200, but not with our id.
    const confirmed = [200, 201].includes(reply.status) && reply.body?.id === id;
    const change = confirmed ? { state: "received", receivedAt: now().getTime(), problems: [] } : await setback(reply);
    await store.update(name, id, ["queued"], change);
    return confirmed;
}

async function setback({ status, body }) {
    const mark = config.signInMark;
    // A 403 may only mean that the sign-in changed under way.
    const refused =
        [400, 409, 413].includes(status) || (status === 403 && (await connect()) && mark === config.signInMark);
    const answer = format(gettext("The server answered with error %(status)s."), { status });
    if (refused) return { state: "rejected", conflict: status === 409, problems: body ? messages(body) : [answer] };
    if (status >= 500 && body?.detail) return { problems: [answer, body.detail] };
    return { problems: status >= 404 ? [answer] : [] };
}

/** The API's messages by field, as lines. */
export function messages(errors, field = "") {
    if (typeof errors === "string")
        return [["", "detail", "non_field_errors"].includes(field) ? errors : `${field}: ${errors}`];
    return Object.entries(errors ?? {}).flatMap(([key, inner]) => messages(inner, Array.isArray(errors) ? field : key));
}

async function tidy() {
    const items = await listItems();
    for (const item of items) {
        if (item.state === "received" && item.photos.every((photo) => photo.state === "received")) {
            await store.write(["files"], (files) => item.photos.forEach((photo) => files.delete(photo.id)));
            await store.update("items", item.id, ["received"], { state: "sent" });
        }
    }
    for (const old of items.filter((item) => item.state === "sent").slice(0, -SENT_ITEMS_KEPT)) await discard(old);
}
