// An item is an inspection, an urgent report, a failure or a new slope. Its life on the phone:
//   draft → queued → received (the server has it; photos follow) → sent (and every photo).
// The server's refusal makes it `rejected`, and correcting it makes it a draft again.
import { localClock, newId, now } from "./device.js";
import * as store from "./store.js";

export const KINDS = {
    inspection: { title: gettext("Inspection"), path: "inspections/" },
    urgent_report: { title: gettext("Urgent report"), path: "urgent-reports/" },
    failure: { title: gettext("Failure"), path: "failures/" },
    new_slope: { title: gettext("New slope"), path: "new-slopes/" },
};

export const isReport = (item) => ["urgent_report", "failure"].includes(item.kind);
export const isNewSlope = (item) => item.kind === "new_slope";
export const kindOf = (item) => (item.revises ? gettext("Revision") : KINDS[item.kind].title);
export const hasArrived = (item) => ["received", "sent"].includes(item.state);

/** What a fall off the register, or a new slope's draft, has for its slope. */
export const NO_SLOPE = { last: {} };
export const subjectOf = (item) => item.slope.code ?? placeText(item.route, chainageOf(item));
export const chainageOf = ({ km, metres }) => (km ? Number(km) * 1000 + Number(metres || 0) : undefined);

export function placeText(route, chainage) {
    const metres = Math.round(chainage ?? NaN);
    const point = metres >= 0 && `K${Math.floor(metres / 1000)}+${String(metres % 1000).padStart(3, "0")}`;
    return [route, point].filter(Boolean).join(" ") || gettext("(no chainage)");
}

/** All that the user has put something into, oldest first, each with its `photos`, and whether it `awaitsSlope`. */
export async function listItems() {
    const [items, photos] = await Promise.all([store.all("items"), store.all("photos")]);
    const unsentSlopes = items.filter((item) => isNewSlope(item) && !hasArrived(item)).map(({ slope }) => slope.code);
    const awaitsSlope = (item) =>
        item.state === "queued" &&
        !isNewSlope(item) &&
        Boolean(item.slope.code) &&
        unsentSlopes.includes(item.slope.code);
    return items
        .filter((item) => item.begun)
        .map((item) => ({
            ...item,
            photos: photos.filter((photo) => photo.item === item.id),
            awaitsSlope: awaitsSlope(item),
        }))
        .sort((a, b) => a.createdAt - b.createdAt);
}

/**
 * The draft already begun on this slope or of this revision, or else a new one.
 * A draft carries its slope, so it always opens. One with no slope may be of another place, so it is left alone.
 */
export async function openDraft(kind, slope, content = {}) {
    const { revises } = content;
    const drafts = (await store.all("items")).filter((item) => item.state === "draft" && item.kind === kind);
    const same = (draft) => draft.revises === revises && (revises || draft.slope.code === slope.code);
    const begun = drafts.find((draft) => draft.begun && same(draft));
    if (begun && slope !== NO_SLOPE) return begun;
    for (const empty of drafts.filter((draft) => !draft.begun && same(draft))) await discard(empty);
    const draft = { id: newId(), kind, slope, state: "draft", createdAt: now().getTime(), ...localClock(), ...content };
    // A report needs nothing filled in, so opening one is enough to be warned that it is unsent.
    draft.begun = isReport(draft);
    await store.put("items", draft);
    return draft;
}

export async function saveDraft(draft, change) {
    Object.assign(draft, change);
    if (!(await store.update("items", draft.id, ["draft"], { ...change, begun: true }))) {
        throw new Error(gettext("This draft was sent or discarded in another window."));
    }
}

/** From here on the body is fixed, so that every attempt posts the same content. */
export function queue(draft, content) {
    const body = { id: draft.id, ...content };
    return saveDraft(draft, { state: "queued", body, problems: [], tried: false });
}

/** Makes a queued item a draft again, unless an attempt to send it has begun: the server may then have it. */
export const takeBack = (item) =>
    store.update("items", item.id, ["queued"], (stored) => (stored.tried ? {} : { state: "draft", body: undefined }));

/** Makes a rejected item a draft again, and resolves to its id. */
export async function reopen(item) {
    // After a conflict the server holds other content under this id, so the correction needs its own.
    const { photos, ...stored } = item;
    const id = item.conflict ? newId() : item.id;
    await store.write(["items", "photos"], (items, photoStore) => {
        items.delete(item.id);
        items.put({ ...stored, id, state: "draft", conflict: false });
        for (const photo of photos) photoStore.put({ ...photo, item: id });
    });
    return id;
}

export const photosOf = async (item) =>
    (await store.all("photos")).filter((photo) => photo.item === item.id).sort((a, b) => a.addedAt - b.addedAt);

export async function discard(item) {
    const own = await photosOf(item);
    await store.write(["items", "photos", "files"], (items, photos, files) => {
        items.delete(item.id);
        for (const photo of own) [photos, files].forEach((kept) => kept.delete(photo.id));
    });
}
