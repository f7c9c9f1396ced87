// What an entry on the form means. An entry is the text typed, a choice's word, NOT_PRESENT, NOT_SEEN, or nothing yet.
import { format } from "./dom.js";

export const NOT_PRESENT = "n/a";
export const NOT_SEEN = "not seen";
export const GRADE_C = 2;
const JUMP_FACTOR = 5;

export const titleOf = (item) => `${item.code} ${item.name}`;
export const hasChoices = (item) => item.choices.length > 0;
export const isScreening = (item) => item.role === "screening";
export const isObserved = (value) => value !== undefined && value !== NOT_PRESENT;

/** A word that an earlier checklist used is among the spellings of the choice that replaced it. */
export const choiceFor = (item, word) => item.choices.find((choice) => choice.spellings.includes(word));

/** `{value}` as the API takes it, `{error}`, or neither for what was not seen. */
export function parse(item, entry) {
    if (entry === NOT_PRESENT) return { value: NOT_PRESENT };
    if (entry === NOT_SEEN || !entry?.trim()) return {};
    if (!hasChoices(item)) return parseNumber(item, entry.normalize("NFKC").trim());
    const choice = choiceFor(item, entry);
    return choice ? { value: choice.value } : { error: gettext("The choices have changed. Choose again.") };
}

function parseNumber(item, text) {
    // Some keypads have only a decimal comma, but "1,200" may be a thousand times more.
    if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(text) || /^[1-9]\d*,\d{3}$/.test(text)) {
        return { error: gettext("Enter a number, such as 2.5 or 1200.") };
    }
    const value = Number(text.replace(",", "."));
    if (value < item.low || value > item.high) {
        return { error: format(gettext("Enter a value from %(low)s to %(high)s."), item) };
    }
    return item.whole && !Number.isInteger(value) ? { error: gettext("Enter a whole number.") } : { value };
}

/** 0 for grade A, up to 3 for D. A word that the checklist lacks counts as the worst, as it does on the server. */
export function gradeOf(item, value) {
    if (hasChoices(item)) return "ABCD".indexOf(choiceFor(item, value)?.grade ?? "D");
    const isReached = (limit) => limit !== null && (item.worse === "low" ? value <= limit : value >= limit);
    return [item.b_from, item.c_from, item.d_from].map(isReached).lastIndexOf(true) + 1;
}

export function worded(item, value) {
    if (value === NOT_PRESENT) return gettext("not present");
    return hasChoices(item) ? (choiceFor(item, value)?.text ?? value) : `${value} ${item.unit}`.trim();
}

/** Two grades either way; fivefold, to or from a serious defect; or something damaged that has vanished. */
export function isJump(item, last, value) {
    if (last === undefined || value === undefined) return false;
    const grades = [last, value].map((seen) => (seen === NOT_PRESENT ? 0 : gradeOf(item, seen)));
    const [better, worse] = [Math.min(...grades), Math.max(...grades)];
    const sizes = [last, value].map((seen) => (seen === NOT_PRESENT ? 0 : seen));
    const isFivefold = !hasChoices(item) && last !== value && Math.max(...sizes) >= JUMP_FACTOR * Math.min(...sizes);
    return worse - better >= 2 || (worse >= GRADE_C && isFivefold) || (value === NOT_PRESENT && worse > 0);
}

/**
 * What "No defects" enters, or undefined where that says nothing: a ditch or a joint is no defect, and where lower
 * is worse, a sound value must still be measured.
 */
export function soundEntry(item) {
    if (isScreening(item) || item.register_field) return undefined;
    if (hasChoices(item)) return item.choices[0].value;
    return item.worse === "low" ? undefined : String(item.low);
}

export function entriesOf(inspection) {
    const seen = Object.entries(inspection.indicators).filter(([, value]) => value !== undefined);
    return Object.fromEntries(seen.map(([code, value]) => [code, String(value)]));
}
