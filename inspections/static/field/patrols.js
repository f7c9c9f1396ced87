// Patrols of a road that I am called to make. A report is never queued: "clear" must not arrive hours after it was true.
import { ask, badge, banner, button, el, labelled, quiet, timeOf } from "./dom.js";
import { messages } from "./outbox.js";
import { connect, post, readList } from "./server.js";
import { keep, kept } from "./store.js";

const MOST_PATROLS = 100;
const LONGEST_NOTES = 2000;

export async function refreshPatrols() {
    const patrols = await readList("patrols/", { awaiting_me: true }, MOST_PATROLS);
    if (patrols) await keep("patrols", patrols.rows);
}

export const patrolCard = (patrol) =>
    el(
        "section",
        { class: "card", "data-patrol": patrol.id },
        el("h3", {}, el("span", {}, patrol.stretch_name), badge(gettext("Go now"), "grade-3")),
        quiet(patrol.called_by, timeOf(patrol.called_at)),
        el(
            "div",
            { class: "row" },
            reportButton(patrol, "clear", gettext("Road clear"), "primary"),
            reportButton(patrol, "danger", gettext("Road blocked or in danger"), "danger"),
        ),
    );

function reportButton(patrol, finding, label, style) {
    async function report() {
        const notes = el("textarea", { rows: 3, maxlength: LONGEST_NOTES });
        const lines = [patrol.stretch_name, labelled(gettext("Notes"), notes)];
        let problems = [];
        do {
            if (!(await ask(label, [...problems, ...lines], gettext("Send the report"), style))) return;
            problems = await send(patrol, { finding, notes: notes.value });
        } while (problems.length);
    }
    return button(label, report, style);
}

/** Resolves to what went wrong, which is nothing once the office has the report. */
async function send(patrol, report) {
    const reply = (await connect()) ? await post(`patrols/${patrol.id}/report/`, report) : {};
    // A Wi-Fi portal also answers 200, but not with our id.
    if (reply.body?.id === patrol.id) {
        const others = (await kept("patrols")).filter(({ id }) => id !== patrol.id);
        await keep("patrols", others);
        return [];
    }
    if (reply.status === 400) await refreshPatrols();
    const warning = banner(gettext("Not sent. Ring the duty officer."), "bad");
    return [warning, ...messages(reply.body)];
}
