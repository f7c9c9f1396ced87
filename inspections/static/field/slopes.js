// The phone's copy of my visits, slopes and routes.
import { now } from "./device.js";
import { isNewSlope, listItems } from "./items.js";
import { read, readList } from "./server.js";
import * as store from "./store.js";

const MOST_VISITS = 1000;
const MOST_OTHER_SLOPES = 5000;
const MOST_ROUTES = 5000;
const CODES_A_REQUEST = 50;
const SLOPES_A_PAGE = 500;
const DOWNLOAD_EVERY_MS = 60 * 60 * 1000;

export async function refreshVisitsAndSlopes() {
    const visits = await readList("visits/", { page_size: 200 }, MOST_VISITS);
    if (visits) await store.keep("visits", { ...visits, at: now().getTime() });
    const routes = await readList("routes/", { page_size: 1000 }, MOST_ROUTES);
    if (routes)
        await store.keep(
            "routes",
            routes.rows.map(({ name }) => name),
        );

    const returned = (await store.kept("returned")) ?? [];
    const needed = [...(visits?.rows ?? []), ...returned].map((row) => row.slope);
    const held = new Map((await store.all("slopes")).map((slope) => [slope.code, slope.version]));
    const last = await store.kept("download");
    if (!last || Math.abs(now() - last.at) > DOWNLOAD_EVERY_MS) return downloadAll(needed, held);

    const versions = await readList("field-slopes/versions/", { page_size: 1000 }, MOST_OTHER_SLOPES);
    if (!versions) return undefined;
    const stale = versions.rows.filter(({ code, version }) => held.get(code) !== version).map(({ code }) => code);
    // A slope that was retired, or given another code, would otherwise be offered under its old one.
    const listed = new Set(versions.rows.map(({ code }) => code));
    const hasLost = versions.whole && [...held.keys()].some((code) => !listed.has(code));
    if (hasLost || stale.length > SLOPES_A_PAGE) return downloadAll(needed, held);
    return downloadSlopes([...new Set([...stale, ...needed.filter((code) => !held.has(code))])]);
}

/** Replaces the copy, so retired slopes leave it. Those `needed` or already `held` come whatever the limit. */
async function downloadAll(needed, held) {
    const at = now().getTime();
    const register = await readList("field-slopes/", { page_size: SLOPES_A_PAGE }, MOST_OTHER_SLOPES);
    if (!register) return;
    const listed = new Set(register.rows.map((slope) => slope.code));
    const wanted = register.whole ? [] : [...new Set([...needed, ...held.keys()])];
    const beyond = await fetchSlopes(wanted.filter((code) => !listed.has(code)));
    if (!beyond) return;
    const rows = [...register.rows, ...beyond];
    await store.write(["slopes", "kept"], (slopes, kept) => {
        slopes.clear();
        for (const slope of rows) slopes.put({ ...slope, fetchedAt: at });
        kept.put({ name: "download", value: { at, count: rows.length, whole: register.whole } });
    });
}

async function fetchSlopes(codes) {
    const slopes = [];
    for (let start = 0; start < codes.length; start += CODES_A_REQUEST) {
        const query = codes.slice(start, start + CODES_A_REQUEST).map((code) => ["code", code]);
        const page = await read("field-slopes/", query);
        if (!page) return undefined;
        slopes.push(...page.results);
    }
    return slopes;
}

/** Calls `fetchRows`, and keeps the slopes that it brings. */
async function keepFetched(fetchRows) {
    const fetchedAt = now().getTime();
    const slopes = await fetchRows();
    if (slopes?.length)
        await store.write(["slopes"], (kept) => slopes.forEach((slope) => kept.put({ ...slope, fetchedAt })));
}

export const downloadSlopes = (codes) => keepFetched(() => fetchSlopes(codes));
export const downloadMatches = (query) => keepFetched(async () => (await read("field-slopes/", query))?.results);

/** Those registered on this phone since its copy was last replaced. The server may not have them yet. */
async function registeredHere() {
    const [items, download] = await Promise.all([listItems(), store.kept("download")]);
    const isOlderThanCopy = (item) => item.receivedAt < download?.at;
    return items
        .filter((item) => isNewSlope(item) && item.slope.code && !isOlderThanCopy(item))
        .map(({ slope }) => slope);
}

export async function slopesOnPhone() {
    const slopes = [...(await registeredHere()), ...(await store.all("slopes"))];
    return [...new Map(slopes.map((slope) => [slope.code, slope])).values()];
}

/** Undefined if the phone does not know it. */
export const slopeOnPhone = async (code) =>
    (await store.get("slopes", code)) ?? (await registeredHere()).find((slope) => slope.code === code);

/** Known only by its code, which the server checks when the item arrives. */
const unknownSlope = (code) => ({ code, last: {} });

/** The phone's copy, or else `otherwise`. Its `last` values take in what was entered here since it was fetched. */
export async function slopeByCode(code, otherwise = unknownSlope(code)) {
    const slope = (await slopeOnPhone(code)) ?? otherwise;
    const isNewer = (item) => item.state === "queued" || item.receivedAt > (slope.fetchedAt ?? 0);
    const last = { ...slope.last };
    for (const item of await listItems()) {
        if (item.kind !== "inspection" || item.slope.code !== code || !isNewer(item)) continue;
        const { date, indicators } = item.body;
        for (const [indicator, value] of Object.entries(indicators)) {
            const wasSeenLater = last[indicator]?.date > date;
            if (value !== undefined && !wasSeenLater) last[indicator] = { value, date };
        }
    }
    return { ...slope, last };
}
