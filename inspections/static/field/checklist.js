// Which items are asked of a slope. The rules are those of the server's checklist.py.
import { config } from "./config.js";
import { NOT_PRESENT, isObserved, isScreening, parse } from "./values.js";

/** Those in use, and then those that have left the checklist. */
export const knownItems = () => [...config.checklist, ...config.formerItems];

const wasObserved = (slope, { code }) => isObserved(slope.last[code]?.value);

/** By its type and material. What the register leaves blank might be anything. */
function applies(item, slope, ifUnknown = true) {
    const fits = (kinds, kind) => !kinds.length || (kind ? kinds.includes(kind) : ifUnknown);
    return fits(item.slope_types, slope.slope_type) && fits(item.materials, slope.material);
}

/** What a visit has once seen is asked again, whatever the register says. */
export const itemsAskedOf = (slope) =>
    config.checklist.filter((item) => applies(item, slope) || wasObserved(slope, item));

/** The register says that there are no such works, and no visit has found otherwise. */
export const lacks = (slope, { works }) =>
    slope[works] === false && !config.checklist.some((item) => item.works === works && wasObserved(slope, item));

/** Works may be absent, and so may a rock face where the material is unknown. The ground itself cannot. */
export const mayBeAbsent = (item, slope) =>
    !(item.role === "ground" || isScreening(item)) || Boolean(item.works) || !applies(item, slope, false);

/**
 * The items of a draft's form: those asked of its slope, and any other that it has an entry for.
 * The checklist may have changed since an entry was made. One that it would now refuse keeps the item as it was.
 */
export function itemsOn({ slope, entries, enteredUnder = {} }) {
    const asked = itemsAskedOf(slope);
    const known = knownItems();
    // A page that was kept for use offline may be older than the draft.
    const unknown = Object.values(enteredUnder).filter(({ code }) => !known.some((item) => item.code === code));
    return [...known, ...unknown]
        .filter((item) => asked.includes(item) || entries[item.code])
        .map((item) => (parse(item, entries[item.code]).error && enteredUnder[item.code]) || item);
}

/** The last value seen, as an entry. Undefined if there is none that the item still takes. */
export const lastEntry = (item, slope) => parse(item, slope.last[item.code]?.value.toString()).value?.toString();

export function startingEntries(slope) {
    const absent = itemsAskedOf(slope).filter((item) => lacks(slope, item));
    return Object.fromEntries(absent.map(({ code }) => [code, NOT_PRESENT]));
}

/**
 * What came from one slope's records must not pass for an answer about another: works that it lacks, and what a tap
 * repeated from its last visit. A revision's last visit is the inspector's own, so its entries stay.
 */
export function movedEntries({ slope: from, entries = {}, revises }, to) {
    const assumed = startingEntries(from);
    for (const item of revises ? [] : knownItems()) {
        const last = lastEntry(item, from);
        if (last === NOT_PRESENT || (last && isScreening(item))) assumed[item.code] = last;
    }
    const given = Object.entries(entries).filter(([code, entry]) => entry !== assumed[code]);
    return { ...startingEntries(to), ...Object.fromEntries(given) };
}
