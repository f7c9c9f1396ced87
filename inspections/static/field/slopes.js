// The phone's copy of my visits and slopes.
import { now } from "./device.js";
import { read, readList } from "./server.js";
import * as store from "./store.js";

const MOST_VISITS = 1000;
const MOST_OTHER_SLOPES = 5000;
const CODES_A_REQUEST = 50;
const DOWNLOAD_EVERY_MS = 60 * 60 * 1000;

export async function refreshMyWork() {
    const returned = await readList("inspections/", { to_correct: true }, 100);
    if (returned) await store.keep("returned", returned.rows);
    const visits = await readList("visits/", { page_size: 200 }, MOST_VISITS);
    if (visits) await store.keep("visits", { ...visits, at: now().getTime() });

    const needed = [...(visits?.rows ?? []), ...(returned?.rows ?? [])].map((row) => row.slope);
    const last = await store.kept("download");
    if (!last || Math.abs(now() - last.at) > DOWNLOAD_EVERY_MS) return downloadAll(needed);
    const held = new Set((await store.all("slopes")).map((slope) => slope.code));
    await downloadSlopes(needed.filter((code) => !held.has(code)));
}

/** A whole download replaces the copy, so retired slopes leave it. Those `needed` come whatever the limit. */
async function downloadAll(needed) {
    const register = await readList("field-slopes/", { page_size: 500 }, MOST_OTHER_SLOPES);
    if (!register) return;
    const listed = new Set(register.rows.map((slope) => slope.code));
    const beyond = await fetchSlopes(needed.filter((code) => !listed.has(code)));
    if (!beyond) return;
    const rows = [...register.rows, ...beyond];
    await store.write(["slopes", "kept"], (slopes, kept) => {
        if (register.whole) slopes.clear();
        for (const slope of rows) slopes.put(slope);
        kept.put({ name: "download", value: { at: now().getTime(), count: rows.length, whole: register.whole } });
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

/** Fetches these slopes and keeps them. Resolves to those that came. */
export async function downloadSlopes(codes) {
    const slopes = (await fetchSlopes(codes)) ?? [];
    if (slopes.length) await store.write(["slopes"], (kept) => slopes.forEach((slope) => kept.put(slope)));
    return slopes;
}

/** The phone's copy at once if it has one, while a fresh one is fetched for next time. */
export async function slopeByCode(code) {
    const fresh = downloadSlopes([code]);
    return (await store.get("slopes", code)) ?? (await fresh)[0];
}
