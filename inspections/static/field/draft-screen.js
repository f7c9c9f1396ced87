// Opening a draft, beginning a revision, and moving a draft to another slope.
import { movedEntries, startingEntries } from "./checklist.js";
import { address, banner, el, go, link } from "./dom.js";
import { slopeFinder } from "./find-screen.js";
import { inspectionForm } from "./inspection-form.js";
import { isNewSlope, openDraft, saveDraft } from "./items.js";
import { newSlopeForm } from "./new-slope-form.js";
import { reportForm } from "./report-form.js";
import { inspectionById } from "./sent.js";
import { downloadSlopes, slopeByCode } from "./slopes.js";
import * as store from "./store.js";
import { entriesOf } from "./values.js";

export async function draftScreen(id) {
    const draft = await store.get("items", id);
    if (draft?.state !== "draft") return go("outbox");
    if (isNewSlope(draft)) return newSlopeForm(draft);
    // Somebody may have seen the slope since the draft was begun, and the checklist may have grown.
    if (draft.slope.code) draft.slope = await slopeByCode(draft.slope.code, draft.slope);
    if (draft.kind !== "inspection") return reportForm(draft);
    draft.entries = { ...startingEntries(draft.slope), ...draft.entries };
    return inspectionForm(draft);
}

/** Begins a revision from a stored inspection's values. */
export async function reviseScreen(id) {
    const revised = await inspectionById(id);
    if (!revised)
        return [
            banner(
                gettext("This inspection could not be fetched. It needs signal, and must be in your districts."),
                "bad",
            ),
            link(gettext("Find a slope"), address("find")),
        ];
    if (!(await store.get("slopes", revised.slope))) await downloadSlopes([revised.slope]);
    const { date, time, notes, weather, longitude, latitude } = revised;
    const draft = await openDraft("inspection", await slopeByCode(revised.slope), {
        revises: id,
        revised,
        entries: entriesOf(revised),
        date,
        time,
        notes,
        weather,
        position: typeof latitude === "number" ? { longitude, latitude } : undefined,
    });
    return go("draft", draft.id);
}

export async function moveScreen(id) {
    const draft = await store.get("items", id);
    if (draft?.state !== "draft") return go("outbox");

    async function moveTo(code) {
        const slope = await slopeByCode(code);
        await saveDraft(draft, { slope, entries: movedEntries(draft, slope) });
        go("draft", id);
    }

    return [
        el("h1", {}, gettext("Which slope was it?")),
        await slopeFinder(moveTo),
        link(gettext("Go back"), address("draft", id), "plain"),
    ];
}
