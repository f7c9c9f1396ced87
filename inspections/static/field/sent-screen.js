// The list of what I have sent, and one record of it.
import { itemsAskedOf, knownItems } from "./checklist.js";
import { config } from "./config.js";
import { address, badge, banner, el, format, link, listed, quiet } from "./dom.js";
import { hasArrived, isReport, kindOf, listItems } from "./items.js";
import { listSent, remarkOn, stateOf, subjectOfRecord } from "./sent.js";
import { contact } from "./server.js";
import { slopeByCode } from "./slopes.js";
import { titleOf, worded } from "./values.js";

const STATES = {
    received: [gettext("Received"), ""],
    submitted: [gettext("Awaiting review"), ""],
    approved: [gettext("Approved"), "grade-0"],
    returned: [gettext("Returned"), "grade-2"],
    superseded: [gettext("Superseded"), ""],
    withdrawn: [gettext("Withdrawn"), "grade-3"],
    resolved: [gettext("Resolved"), "grade-0"],
    unconfirmed: [gettext("Unconfirmed"), "grade-2"],
    confirmed: [gettext("Confirmed"), "grade-0"],
    merged: [gettext("Already registered"), ""],
    rejected: [gettext("Not accepted"), "grade-3"],
};

export const stateBadge = (record) => badge(...STATES[stateOf(record)]);

export const summary = (record) => quiet(kindOf(record), record.date, record.time?.slice(0, 5));

export async function sentScreen() {
    const rows = (await listSent()).map((record) =>
        listed(address("record", record.id), subjectOfRecord(record), stateBadge(record), summary(record)),
    );
    return [
        el("h1", {}, gettext("Sent")),
        rows.length ? rows : quiet(gettext("Nothing that you have sent is on this phone.")),
        !rows.length && quiet(gettext("Inspections and reports are listed here once they reach the server.")),
    ];
}

export async function recordScreen(id) {
    const [records, items] = await Promise.all([listSent(), listItems()]);
    const record = records.find((each) => each.id === id);
    if (!record) return sentScreen();
    return [
        el("h1", {}, subjectOfRecord(record), " ", stateBadge(record)),
        summary(record),
        outcome(record),
        record.kind === "inspection" && correction(record, records, items),
        isReport(record) &&
            stateOf(record) === "received" &&
            quiet(gettext("If this report is wrong, send the right one, and ask an engineer to withdraw this one.")),
        await contents(record),
        record.slope && link(gettext("Open the slope"), address("slope", record.same_as ?? record.slope)),
    ];
}

function outcome(record) {
    const words = { remark: remarkOn(record) };
    if (stateOf(record) === "withdrawn")
        return banner(format(gettext("It was withdrawn, and counts for nothing: %(remark)s"), words), "bad");
    return [
        words.remark && banner(format(gettext("The engineer wrote: %(remark)s"), words)),
        record.grade && el("p", {}, format(gettext("An engineer graded the works: %(grade)s"), record)),
        record.status === "merged" &&
            banner(format(gettext("It is slope %(same_as)s, which has its records now."), record)),
    ];
}

/** Only the latest version is corrected, so that one correction does not undo another. */
function correction(record, records, items) {
    const unsent = items.find((item) => item.revises === record.id && !hasArrived(item));
    if (unsent) return link(gettext("Your correction is not sent yet"), address("draft", unsent.id), "primary");
    const later = records.find((each) => each.revises === record.id && stateOf(each) !== "withdrawn");
    if (later) return link(gettext("Open the later version"), address("record", later.id), "primary");
    if (stateOf(record) === "superseded") return quiet(gettext("A later version has replaced this one."));
    const mayCorrect = config.mayInspect && stateOf(record) !== "withdrawn";
    return mayCorrect && link(gettext("Correct it"), address("revise", record.id), "primary");
}

async function contents(record) {
    const asked = record.indicators && itemsAskedOf(await slopeByCode(record.slope));
    const row = (label, value) => el("tr", {}, el("td", {}, label), el("td", {}, value));
    const indicatorRow = (indicator) => {
        const value = record.indicators[indicator.code];
        if (value === undefined)
            return (
                asked.includes(indicator) && !indicator.register_field && row(titleOf(indicator), gettext("Not seen"))
            );
        return row(titleOf(indicator), el("b", {}, worded(indicator, value)));
    };
    const weather = config.weather.find(([name]) => name === record.weather);
    const text = record.notes || record.description;
    const photos = record.photos ?? [];
    const image = (id) =>
        el("img", { src: `${config.urls.api}photos/${id}/file/`, alt: gettext("Photo"), loading: "lazy" });
    return el(
        "section",
        { class: "card" },
        text && el("p", { class: "written" }, text),
        el(
            "table",
            {},
            record.indicators && knownItems().map(indicatorRow),
            weather && row(gettext("Weather"), weather[1]),
            record.volume > 0 && row(gettext("Volume, roughly (m³)"), String(record.volume)),
            record.photos && row(gettext("Photos"), String(photos.length)),
        ),
        contact.state === "online" && el("div", { class: "strip" }, photos.map(image)),
    );
}
