// A slope, and the ways to begin a draft on it.
import { knownItems } from "./checklist.js";
import { config } from "./config.js";
import { address, banner, button, el, fill, format, gradeLine, quiet } from "./dom.js";
import { redraw } from "./frame.js";
import { openDraft } from "./items.js";
import { read } from "./server.js";
import { downloadSlopes, slopeByCode, slopeOnPhone } from "./slopes.js";
import * as store from "./store.js";
import { GRADE_C, titleOf, worded } from "./values.js";

const PATIENCE_MS = 2000;

export async function slopeScreen(code) {
    const fresh = downloadSlopes([code]);
    const freshOrLate = Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    if (!(await slopeOnPhone(code))) await fresh;
    const slope = await slopeOnPhone(code);

    async function begin(kind) {
        // The form compares with the last values, so it gives them a moment to come. A report never waits.
        if (kind === "inspection") await freshOrLate;
        const latest = await slopeByCode(code);
        const draft = await openDraft(kind, latest, { entries: {} });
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
        slope?.unconfirmed &&
            banner(
                gettext("A new slope, not yet confirmed by an engineer. What you record on it counts all the same."),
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
        slope && [scoreCard(code), await cardsOfCopy(code)],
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
        fill(
            card,
            el("h2", {}, format(gettext("Scored on %(date)s"), { date: score.scored_at.slice(0, 10) })),
            score.out_of_date && banner(gettext("Its records have changed since. A new score is on its way.")),
            score.needs_measures && banner(gettext("Needs measures"), "bad"),
            score.needs_assessment && banner(gettext("Needs assessment")),
            gradeLine(gettext("The ground"), score.ground_grade_text, colour(score.ground_grade, score.ground_partial)),
            gradeLine(
                gettext("The works"),
                score.health_grade_text || gettext("No grade"),
                colour(score.health_grade, score.partial),
            ),
            score.reasons.map((reason) => el("p", {}, reason.text)),
        ).hidden = false;
    });
    return card;
}

/** Good news from a partial inspection must not look like good news. */
function colour(letter, isPartial) {
    const grade = "ABCD".indexOf(letter || "-");
    return grade < 0 || (isPartial && grade < GRADE_C) ? undefined : grade;
}

/** They follow the phone's copy for as long as this screen is open, since a fresh one may be on its way. */
async function cardsOfCopy(code) {
    const cards = el("div", { class: "stack" });

    async function show() {
        const slope = await slopeByCode(code);
        const lastSeen = el("section", { class: "card" }, el("h2", {}, gettext("Last seen")), lastValues(slope));
        redraw(cards, customFieldsCard(slope), lastSeen);
    }

    store.changes.addEventListener("change", show);
    addEventListener("hashchange", () => store.changes.removeEventListener("change", show), { once: true });
    await show();
    return cards;
}

function lastValues({ last }) {
    const rows = knownItems()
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
