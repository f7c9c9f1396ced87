// The first screen: patrols, what the office has said, drafts to finish, and visits due.
import { config } from "./config.js";
import { today } from "./device.js";
import { address, badge, button, el, format, link, listed, quiet, timeOf } from "./dom.js";
import { offRegisterButtons } from "./find-screen.js";
import { kindOf, listItems, subjectOf } from "./items.js";
import { patrolCard } from "./patrols.js";
import { stateBadge, summary } from "./sent-screen.js";
import { dismiss, listNews, remarkKey, remarkOn, subjectOfRecord } from "./sent.js";
import { signOut } from "./sign-out.js";
import { kept } from "./store.js";

const VISITS_SHOWN = 200;
const AT_ONCE = ["alarm", "urgent_report", "failure"];

const part = (title, rows) => rows.length > 0 && [el("h2", {}, title), rows];

export async function visitsScreen() {
    const [items, visits, news, download, patrols = []] = await Promise.all([
        listItems(),
        kept("visits"),
        listNews(),
        kept("download"),
        kept("patrols"),
    ]);
    const inspections = items.filter((item) => item.kind === "inspection" && !item.revises);
    const drafts = items.filter((item) => item.state === "draft");
    const done = (visit) =>
        inspections.some(
            (item) =>
                item.slope.code === visit.slope &&
                item.state !== "draft" &&
                (item.state !== "sent" || item.createdAt > visits.at),
        );
    const due = visits?.rows ?? [];
    const day = today();
    return [
        part(gettext("Patrol the road"), patrols.map(patrolCard)),
        part(gettext("Returned to you"), news.returned.map(newsCard)),
        part(gettext("From the engineer"), news.remarked.map(newsCard)),
        part(gettext("Drafts"), drafts.map(draftRow)),
        offRegisterButtons(),
        el("h1", {}, gettext("My visits")),
        due.slice(0, VISITS_SHOWN).map((visit) => visitRow(visit, done(visit), day)),
        due.length > VISITS_SHOWN && quiet(gettext("More visits follow these. Use Find to open any slope.")),
        !due.length &&
            quiet(visits ? gettext("No visits are due.") : gettext("Your visits have not been downloaded yet.")),
        !due.length && quiet(gettext("A slope is listed here when its routine visit is near, or somebody calls one.")),
        !due.length && link(gettext("Find a slope"), address("find"), "primary"),
        visits && quiet(format(gettext("Visits as of %(time)s"), { time: timeOf(visits.at) })),
        download && quiet(format(gettext("Slopes kept on this phone: %(count)s"), download)),
        download?.whole === false &&
            quiet(gettext("Your districts have more. Finding a slope while you have signal keeps it too.")),
        config.urls.work && link(gettext("My work orders"), config.urls.work),
        config.urls.admin && link(gettext("Office pages"), config.urls.admin),
        navigator.onLine && languageForm(),
        button(format(gettext("Sign out %(username)s"), config), signOut, "plain"),
        quiet(gettext("Signing in again needs signal. Drafts and unsent items stay on this phone until then.")),
    ];
}

function visitRow(visit, done, day) {
    const due = format(visit.due_on < day ? gettext("Overdue since %(due_on)s") : gettext("Due %(due_on)s"), visit);
    const pending = AT_ONCE.includes(visit.purpose)
        ? badge(gettext("Go now"), "grade-3")
        : badge(due, visit.due_on < day ? "grade-3" : visit.due_on === day ? "grade-2" : "");
    const state = done ? badge(gettext("Inspected"), "grade-0") : pending;
    const why = visit.purpose !== "routine" && el("p", {}, visit.why);
    return listed(address("slope", visit.slope), visit.slope, state, quiet(visit.name, visit.place), why);
}

// `redraw` keeps a card whose HTML is the same, so the HTML says which remark its button dismisses.
const newsCard = (record) =>
    el(
        "section",
        { class: "card", "data-remark": remarkKey(record) },
        el("h3", {}, el("span", {}, subjectOfRecord(record)), stateBadge(record)),
        summary(record),
        el("p", { class: "written" }, remarkOn(record)),
        el(
            "div",
            { class: "row" },
            record.status === "returned"
                ? link(gettext("Correct it"), address("revise", record.id), "primary")
                : link(gettext("Open"), address("record", record.id)),
            button(gettext("Dismiss"), () => dismiss(record)),
        ),
    );

const draftRow = (draft) =>
    listed(address("draft", draft.id), subjectOf(draft), badge(kindOf(draft)), quiet(draft.date));

const languageForm = () =>
    el(
        "form",
        { method: "post", action: config.urls.language, class: "stack" },
        el("input", { type: "hidden", name: "csrfmiddlewaretoken", value: config.csrfToken }),
        el("input", { type: "hidden", name: "next", value: config.urls.app }),
        config.languages
            .filter(([code]) => code !== document.documentElement.lang)
            .map(([code, name]) => el("button", { name: "language", value: code, lang: code, class: "plain" }, name)),
    );
