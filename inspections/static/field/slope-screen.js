// A slope, and the ways to begin a draft on it.
import { config } from "./config.js";
import { address, banner, button, el, fill, format, quiet } from "./dom.js";
import { redraw } from "./frame.js";
import { openDraft } from "./items.js";
import { read } from "./server.js";
import { downloadSlopes, slopeByCode } from "./slopes.js";
import * as store from "./store.js";
import { startingEntries, titleOf, worded } from "./values.js";

const PATIENCE_MS = 2000;

export async function slopeScreen(code) {
    const fresh = downloadSlopes([code]);
    const freshOrLate = Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    if (!(await store.get("slopes", code))) await fresh;
    const slope = await store.get("slopes", code);

    async function begin(kind) {
        // The form compares with the last values, so it gives them a moment to come. A report never waits.
        if (kind === "inspection") await freshOrLate;
        const latest = await slopeByCode(code);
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
        slope && [scoreCard(code), customFieldsCard(slope), await lastSeenCard(code)],
    ];
}

/** A copy that an earlier version stored has none. */
function customFieldsCard({ custom_fields: values = [] }) {
    const rows = values.map(({ title, text }) => el("tr", {}, el("td", {}, title), el("td", {}, el("b", {}, text))));
    return rows.length > 0 && el("section", { class: "card" }, el("table", {}, rows));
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

/** It follows the store for as long as this screen is open. */
async function lastSeenCard(code) {
    const card = el("section", { class: "card" });
    const show = async () => redraw(card, el("h2", {}, gettext("Last seen")), lastValues(await slopeByCode(code)));
    store.changes.addEventListener("change", show);
    addEventListener("hashchange", () => store.changes.removeEventListener("change", show), { once: true });
    await show();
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
    return rows.length ? el("table", {}, rows) : quiet(gettext("Never inspected."));
}
