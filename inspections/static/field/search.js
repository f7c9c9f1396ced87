// Finding slopes by code or name, by route and chainage, or by nearness.
import { read } from "./server.js";
import { downloadSlopes } from "./slopes.js";

export const MOST_FOUND = 30;
const EARTH_RADIUS = 6_371_000;
const ROUTE_AND_CHAINAGE = /^(.*?)\s*(?:[a-z]?k(\d+)(?:\s*\+\s*(\d+))?|\b(\d+)\s*\+\s*(\d+))$/;

const plain = (text) => text.normalize("NFKC").toLowerCase().trim();

// A search has `rank`, which is lower for a better match and undefined for none, and `query` for the server.

export function byText(typed) {
    const text = plain(typed);
    const [, route, km1, metres1, km2, metres2] = text.match(ROUTE_AND_CHAINAGE) ?? [];
    const chainage = Number(km1 ?? km2) * 1000 + Number(metres1 ?? metres2 ?? 0);
    return {
        rank(slope) {
            if (plain(slope.code) === text) return -2;
            const words = plain(`${slope.code} ${slope.name} ${slope.place}`);
            if (route === undefined) return text.split(/\s+/).every((word) => words.includes(word)) ? 0 : undefined;
            if (plain(slope.code).includes(text)) return -1;
            return plain(slope.route ?? "").includes(route) ? metresAlong(slope, chainage) : undefined;
        },
        query: route ? { route: typed.trim().slice(0, route.length), chainage } : { search: typed.trim() },
    };
}

export function byNearness(here) {
    return {
        rank: (slope) => (slope.latitude === null ? undefined : metresBetween(here, slope)),
        query: { near: `${here.longitude.toFixed(6)},${here.latitude.toFixed(6)}` },
        showsDistance: true,
    };
}

export function best(slopes, search) {
    return slopes
        .map((slope) => ({ slope, rank: search.rank(slope) }))
        .filter(({ rank }) => rank !== undefined)
        .sort((a, b) => a.rank - b.rank)
        .slice(0, MOST_FOUND);
}

/** Adds the server's matches to the phone's copy. */
export async function askServer(search) {
    const page = await read("slopes/", { ...search.query, page_size: MOST_FOUND });
    await downloadSlopes((page?.results ?? []).map((slope) => slope.code));
}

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

/** The slope code on a photographed marker, or undefined. Only some browsers have the detector. */
export async function codeOnMarker(file) {
    const found = await new BarcodeDetector({ formats: ["qr_code"] }).detect(await createImageBitmap(file));
    return found.map(({ rawValue }) => new URLSearchParams(rawValue.split("?")[1]).get("slope")).find(Boolean);
}
