// What I have sent, from this phone or another, and what became of it.
// A record is a row as the API gives it, with `kind` set as on an item.
import { config } from "./config.js";
import { now } from "./device.js";
import { KINDS, hasArrived, isReport, listItems, placeText } from "./items.js";
import { read, readList } from "./server.js";
import * as store from "./store.js";

const MOST_INSPECTIONS = 100;
const MOST_REPORTS = 20;
const REMARKS_SHOWN_MS = 30 * 24 * 60 * 60 * 1000;

const remarksBegin = () => new Date(now() - REMARKS_SHOWN_MS);
const withKind = (kind, rows) => rows.map((row) => ({ date: row.recorded_at?.slice(0, 10), ...row, kind }));

async function fetchRecords(kind, query, limit) {
    const list = await readList(KINDS[kind].path, { ...query, page_size: limit }, limit);
    return list && withKind(kind, list.rows);
}

export async function refreshSent() {
    const inspector = config.username;
    const [returned, ...others] = await Promise.all([
        fetchRecords("inspection", { to_correct: true }, MOST_INSPECTIONS),
        fetchRecords("inspection", { inspector }, MOST_INSPECTIONS),
        fetchRecords("inspection", { inspector, remarked_since: remarksBegin().toISOString() }, MOST_INSPECTIONS),
        fetchRecords("urgent_report", { reported_by: config.username }, MOST_REPORTS),
        fetchRecords("failure", { reported_by: config.username }, MOST_REPORTS),
        fetchRecords("new_slope", { reported_by: config.username }, MOST_REPORTS),
    ]);
    if (!returned || !others.every(Boolean)) return;
    await store.write(["kept"], (kept) => {
        kept.put({ name: "returned", value: returned });
        kept.put({ name: "sent", value: others.flat() });
    });
}

/** The latest visit first. What this phone posted stands in until the server's own account of it has come. */
export async function listSent() {
    const [items, returned = [], sent = []] = await Promise.all([
        listItems(),
        store.kept("returned"),
        store.kept("sent"),
    ]);
    const posted = items
        .filter(hasArrived)
        .map(({ slope, date, body, kind }) => ({ slope: slope.code, date, ...body, kind }));
    const byId = new Map([...posted, ...withKind("inspection", returned), ...sent].map((row) => [row.id, row]));
    const when = (record) => `${record.date} ${record.time ?? ""}`;
    return [...byId.values()].sort((a, b) => when(b).localeCompare(when(a)));
}

/** One of mine from the phone, or else anybody's from the server. */
export async function inspectionById(id) {
    return (await listSent()).find((record) => record.id === id) ?? read(`inspections/${encodeURIComponent(id)}/`);
}

export const subjectOfRecord = (record) => record.slope ?? placeText(record.route, record.chainage);

/** The key to its badge: the status of an inspection or a new slope, or received, resolved or withdrawn. */
export function stateOf(record) {
    if (record.withdrawal_reason) return "withdrawn";
    if (isReport(record)) return record.resolved_on ? "resolved" : "received";
    return record.status ?? "received";
}

/** What the office last wrote about it. */
export const remarkOn = (record) => record.withdrawal_reason || record.review_note || record.resolution;

// Dismissing one remark must not hide the next on the same record.
export const remarkKey = (record) => JSON.stringify([stateOf(record), record.reviewed_at, remarkOn(record)]);

export const dismiss = (record) => store.keep(`dismissed ${record.id}`, remarkKey(record));

/** What the inspector has yet to deal with or dismiss: `returned`, and recent notes and withdrawals as `remarked`. */
export async function listNews() {
    const [records, items, toCorrect = []] = await Promise.all([listSent(), listItems(), store.kept("returned")]);
    const awaitsCorrection = ({ id }) =>
        toCorrect.some((row) => row.id === id) && !items.some((item) => item.revises === id);
    const isRecentRemark = (record) =>
        ["approved", "withdrawn", "rejected"].includes(stateOf(record)) &&
        remarkOn(record) &&
        new Date(record.withdrawn_at ?? record.reviewed_at) >= remarksBegin();
    return {
        returned: await undismissed(records.filter(awaitsCorrection)),
        remarked: await undismissed(records.filter(isRecentRemark)),
    };
}

async function undismissed(records) {
    const dismissed = await Promise.all(records.map((record) => store.kept(`dismissed ${record.id}`)));
    return records.filter((record, index) => dismissed[index] !== remarkKey(record));
}
