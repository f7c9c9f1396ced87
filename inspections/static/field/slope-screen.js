// A slope, and the ways to begin a draft on it.
import { config } from "./config.js";
import { address, banner, button, el, fill, format, go, link, quiet } from "./dom.js";
import { inspectionForm } from "./inspection-form.js";
import { openDraft } from "./items.js";
import { reportForm } from "./report-form.js";
import { read } from "./server.js";
import { slopeByCode } from "./slopes.js";
import * as store from "./store.js";
import { entriesOf, startingEntries, titleOf, worded } from "./values.js";

const notHere = (text) => [banner(text, "bad"), link(gettext("Find a slope"), address("find"))];

/** Known only from its marker. The server checks the code when the item arrives. */
const unknownSlope = (code) => ({ code, last: {} });

export async function slopeScreen(code) {
    const slope = await slopeByCode(code);

    async function begin(kind) {
        const latest = (await store.get("slopes", code)) ?? slope ?? unknownSlope(code);
        const draft = await openDraft(kind, latest, { entries: startingEntries(latest) });
        location.hash = address("draft", draft.id);
    }

    return [
        el("h1", {}, code),
        slope
            ? quiet(slope.name, slope.place)
            : banner(
                  gettext(
                      "This slope is not on this phone, or not in your districts. You can still record it; the code is checked on sending.",
                  ),
              ),
        config.mayInspect
            ? [
                  button(gettext("Inspect"), () => begin("inspection"), "primary"),
                  el(
                      "div",
                      { class: "row" },
                      button(gettext("Urgent report"), () => begin("urgent_report"), "danger"),
                      button(gettext("It has failed"), () => begin("failure"), "danger"),
                  ),
              ]
            : banner(gettext("Your role can look, but cannot record inspections.")),
        slope && [scoreCard(code), lastValues(slope)],
    ];
}

/** Filled in only with signal: an old score must not pass for today's. */
function scoreCard(code) {
    const card = el("section", { class: "card", hidden: true });
    read(`scores/${encodeURIComponent(code)}/`).then((score) => {
        if (!score) return;
        const grade = "ABCD".indexOf(score.health_grade || "-");
        fill(
            card,
            el("h2", {}, format(gettext("Scored on %(date)s"), { date: score.scored_at.slice(0, 10) })),
            score.out_of_date && banner(gettext("Its records have changed since. A new score is on its way.")),
            score.needs_measures && banner(gettext("Needs measures"), "bad"),
            score.needs_assessment && banner(gettext("Needs assessment")),
            grade >= 0 && el("p", { class: `grade grade-${grade}` }, config.grades[grade]),
            score.reasons.map((reason) => el("p", {}, reason.text)),
        ).hidden = false;
    });
    return card;
}

function lastValues({ last }) {
    const rows = config.indicators
        .filter(({ code }) => last[code])
        .map((indicator) => {
            const { value, date } = last[indicator.code];
            return el(
                "tr",
                {},
                el("td", {}, titleOf(indicator)),
                el("td", {}, el("b", {}, worded(indicator, value)), quiet(date)),
            );
        });
    return el(
        "section",
        { class: "card" },
        el("h2", {}, gettext("Last seen")),
        rows.length ? el("table", {}, rows) : quiet(gettext("Never inspected.")),
    );
}

export async function draftScreen(id) {
    const draft = await store.get("items", id);
    if (draft?.state !== "draft") return go("outbox");
    return draft.kind === "inspection" ? inspectionForm(draft) : reportForm(draft);
}

/** Begins a revision from a stored inspection's values. */
export async function reviseScreen(id) {
    const revised =
        (await store.kept("returned"))?.find((row) => row.id === id) ??
        (await read(`inspections/${encodeURIComponent(id)}/`));
    if (!revised)
        return notHere(
            gettext("This inspection could not be fetched. It needs signal, and must be in your districts."),
        );
    const { date, notes, weather, longitude, latitude } = revised;
    const slope = (await slopeByCode(revised.slope)) ?? unknownSlope(revised.slope);
    const position = latitude === null ? undefined : { longitude, latitude };
    const draft = await openDraft("inspection", slope, {
        revises: id,
        revised,
        entries: entriesOf(revised),
        date,
        notes,
        weather,
        position,
    });
    return go("draft", draft.id);
}
