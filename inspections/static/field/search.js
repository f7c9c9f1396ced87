// Finding slopes by code or name, by route and chainage, or by nearness.
import { downloadMatches } from "./slopes.js";

const MOST_FOUND = 30;
const EARTH_RADIUS = 6_371_000;
const SIDES = { l: "left", 左: "left", r: "right", 右: "right" };
const PLACE = new RegExp(
    [
        /^(?<route>.*?)\s*/,
        // A route's own name may end in 左 or 右.
        /(?<sideBefore>(?:^|\s)(?:left|right|左|右)|[左右][侧边])?\s*/,
        /(?:[a-z]?k(?=\d)|\b(?=\d+\s*\+))(?<km>\d+)(?:\s*\+\s*(?<metres>\d+(?:\.\d+)?)?)?/,
        // Of a range, the start is enough.
        /(?:\s*[-–~至]\s*[a-z]{0,2}\d+\+\d+)?/,
        /[\s,(]*(?<sideAfter>left|right|lhs|rhs|l|r|左|右)?\s*(?:side|侧|边)?\)?$/,
    ]
        .map((part) => part.source)
        .join(""),
);

const plain = (text) => text.normalize("NFKC").toLowerCase().trim();

// A search has `rank`, which is lower for a better match and undefined for none, and `queries` for the server.
// One that measures a distance also has `metres`.

export function byText(typed) {
    const text = plain(typed);
    const place = placeIn(text);
    const hasWords = (slope) => {
        const words = plain(`${slope.code} ${slope.name} ${slope.place}`);
        return text.split(/\s+/).every((word) => words.includes(word));
    };
    const metres = (slope) => (place && isAlong(slope, place) ? metresAlong(slope, place.chainage) : undefined);
    return {
        rank(slope) {
            if (plain(slope.code) === text) return -1;
            if (!place) return hasWords(slope) ? 0 : undefined;
            // Among slopes equally near, one known to be on that side comes first.
            if (metres(slope) !== undefined) return metres(slope) + (slope.side === place.side ? 0 : 0.1);
            // A code may look like a chainage. It comes after the slopes that are really there.
            return plain(slope.code).includes(text) ? 0.2 : undefined;
        },
        metres,
        queries: [{ search: typed.trim() }, place].filter(Boolean),
    };
}

function placeIn(text) {
    const found = text.match(PLACE)?.groups;
    if (!found) return undefined;
    const side = SIDES[(found.sideAfter ?? found.sideBefore)?.trim()[0]] ?? "";
    return { route: found.route, chainage: Number(found.km) * 1000 + Number(found.metres ?? 0), side };
}

/** By the same rules as the server's filter of field slopes. */
function isAlong(slope, { route, side }) {
    const isOnSide = !side || !slope.side || [side, "both"].includes(slope.side);
    return isOnSide && (!route || namesRoute(route, plain(slope.route ?? "")));
}

/** Part of the name will do, but not part of a number: G72 is not G7201. */
function namesRoute(typed, name) {
    const splitsNumber = (at) => /^\d\d$/.test(name.charAt(at - 1) + name.charAt(at));
    for (let at = name.indexOf(typed); at >= 0; at = name.indexOf(typed, at + 1)) {
        if (!splitsNumber(at) && !splitsNumber(at + typed.length)) return true;
    }
    return false;
}

export function byNearness(here) {
    const metres = (slope) => (slope.latitude === null ? undefined : metresBetween(here, slope));
    return { rank: metres, metres, queries: [{ near: `${here.longitude.toFixed(6)},${here.latitude.toFixed(6)}` }] };
}

export function best(slopes, search) {
    return slopes
        .map((slope) => ({ slope, rank: search.rank(slope) }))
        .filter(({ rank }) => rank !== undefined)
        .sort((a, b) => a.rank - b.rank)
        .slice(0, MOST_FOUND)
        .map(({ slope }) => slope);
}

/** Adds the server's matches to the phone's copy. */
export const askServer = (search) =>
    Promise.all(search.queries.map((query) => downloadMatches({ ...query, page_size: MOST_FOUND })));

function metresAlong(slope, chainage) {
    const ends = [slope.chainage_start, slope.chainage_end].filter((end) => end !== null);
    return ends.length ? Math.max(Math.min(...ends) - chainage, chainage - Math.max(...ends), 0) : undefined;
}

function metresBetween(a, b) {
    const radians = Math.PI / 180;
    const half = (degrees) => Math.sin((degrees * radians) / 2) ** 2;
    const across = Math.cos(a.latitude * radians) * Math.cos(b.latitude * radians) * half(a.longitude - b.longitude);
    return 2 * EARTH_RADIUS * Math.asin(Math.sqrt(half(a.latitude - b.latitude) + across));
}
