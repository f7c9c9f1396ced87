// What an entry on the form means. An entry is the text typed, NOT_PRESENT, NOT_SEEN, or nothing yet.
import { config } from "./config.js";
import { format } from "./dom.js";

export const NOT_PRESENT = "n/a";
export const NOT_SEEN = "not seen";
const GRADE_C = 2;
const JUMP_FACTOR = 5;

export const indicatorsOf = (group) => config.indicators.filter((indicator) => indicator.group === group);
export const titleOf = (indicator) => `${indicator.code} ${indicator.label}`;

/** `{value}` as the API takes it, `{error}`, or neither for what was not seen. */
export function parse(indicator, entry) {
    if (entry === NOT_PRESENT) return { value: NOT_PRESENT };
    const text = (entry ?? "").normalize("NFKC").trim();
    if (entry === NOT_SEEN || !text) return {};
    // Some keypads have only a decimal comma, but "1,200" may be a thousand times more.
    if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(text) || /^[1-9]\d*,\d{3}$/.test(text)) {
        return { error: gettext("Enter a number, such as 2.5 or 1200.") };
    }
    const value = Number(text.replace(",", "."));
    if (value < indicator.low || value > indicator.high) {
        return { error: format(gettext("Enter a value from %(low)s to %(high)s."), indicator) };
    }
    return indicator.whole && !Number.isInteger(value) ? { error: gettext("Enter a whole number.") } : { value };
}

/** 0 for grade A, up to 3 for D. */
export const gradeOf = (indicator, value) => indicator.limits.filter((limit) => value >= limit).length;

export const worded = (indicator, value) =>
    value === NOT_PRESENT ? gettext("not present") : `${value} ${indicator.unit}`.trim();

/** Two grades either way; fivefold, to or from a serious defect; or damaged works that have vanished. */
export function isJump(indicator, last, value) {
    if (last === undefined || value === undefined) return false;
    const [before, after] = [last, value].map((seen) => (seen === NOT_PRESENT ? 0 : seen));
    const [low, high] = [Math.min(before, after), Math.max(before, after)];
    const [better, worse] = [gradeOf(indicator, low), gradeOf(indicator, high)];
    return (
        worse - better >= 2 || (worse >= GRADE_C && high >= JUMP_FACTOR * low) || (value === NOT_PRESENT && worse > 0)
    );
}

/** The register says that there are no such works, and no visit has found otherwise. */
export const lacks = (slope, group) =>
    slope[group] === false && indicatorsOf(group).every(({ code }) => typeof slope.last[code]?.value !== "number");

export function startingEntries(slope) {
    const absent = config.indicators.filter((indicator) => lacks(slope, indicator.group));
    return Object.fromEntries(absent.map(({ code }) => [code, NOT_PRESENT]));
}

/** What was filled in because one slope lacks some works must not pass for an answer about another. */
export function movedEntries(entries, from, to) {
    const assumed = startingEntries(from);
    const given = Object.entries(entries).filter(([code, entry]) => entry !== assumed[code]);
    return { ...startingEntries(to), ...Object.fromEntries(given) };
}

export function entriesOf(inspection) {
    const seen = Object.entries(inspection.indicators).filter(([, value]) => value !== undefined);
    return Object.fromEntries(seen.map(([code, value]) => [code, String(value)]));
}
