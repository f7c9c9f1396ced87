// One group of items on the form, with its one-tap answers.
import { lacks, lastEntry, mayBeAbsent } from "./checklist.js";
import { button, el, fill, format, press, quiet } from "./dom.js";
import { indicatorField } from "./indicator-field.js";
import { NOT_PRESENT, NOT_SEEN, isScreening, soundEntry, titleOf, worded } from "./values.js";

export function groupCard(items, draft, enter, photos) {
    const { slope } = draft;
    const fields = items.map((item) => indicatorField(item, draft, enter, photos));
    const judged = items.filter((item) => !item.register_field);
    const present = judged.filter((item) => !lacks(slope, item));
    const isAbsent = judged.length > 0 && !present.length;
    const asked = isAbsent ? judged : present;

    const answers = oneTapAnswers(asked, slope);
    const isGiven = ({ entries }) => Object.keys(entries).every((code) => draft.entries[code] === entries[code]);
    const isByOneTap = (code) => answers.some((answer) => code in answer.entries && isGiven(answer));
    const hasEntry = ({ code }) => Boolean(draft.entries[code]);
    const hasDetail = (item) => hasEntry(item) && !isByOneTap(item.code) && (asked.includes(item) || !isAssumed(item));
    const isAssumed = (item) => lacks(slope, item) && draft.entries[item.code] === NOT_PRESENT;
    const needsOpening = () => items.some(hasDetail) || !asked.every(hasEntry);
    // One whole answer replaces another. What was entered one by one is never overwritten.
    const openTo = ({ entries }) => Object.keys(entries).filter((code) => !draft.entries[code] || isByOneTap(code));

    function give(answer) {
        enter(Object.fromEntries(openTo(answer).map((code) => [code, answer.entries[code]])));
        details.open = needsOpening();
    }

    const toggles = answers.map((answer) => button(answer.label, () => give(answer)));
    const hint = el("div");
    const details = el(
        "details",
        { open: needsOpening() },
        el("summary", {}, gettext("Item by item")),
        fields.map((field) => field.element),
    );

    function show() {
        answers.forEach((answer, index) => {
            press(toggles[index], isGiven(answer));
            toggles[index].disabled = !openTo(answer).length;
        });
        const codes = asked.filter((item) => !hasEntry(item)).map(({ code }) => code);
        const left = format(gettext("Still to answer: %(codes)s."), { codes: codes.join(", ") });
        fill(hint, codes.length > 0 && asked.some(hasEntry) && quiet(left));
        for (const field of fields) field.show();
    }

    const oneTap = [lastAnswers(asked, slope), el("div", { class: "row" }, toggles), hint];
    if (isAbsent) details.firstChild.after(el("div", { class: "stack" }, oneTap));
    const element = el(
        "section",
        { class: "card", "data-group": items[0].group },
        el("h2", {}, items[0].group_name),
        !judged.length && quiet(gettext("Left blank, the register's values are used.")),
        isAbsent && quiet(gettext("The register lists none. They are sent as not present, unless you measure them.")),
        present.length > 0 && oneTap,
        details,
    );
    return { element, show, needsAnswer: present.length > 0 };
}

/** Each has a `label`, and `entries` by code for the items that it can answer. */
function oneTapAnswers(items, slope) {
    const wasAbsent = (item) => mayBeAbsent(item, slope) && lastEntry(item, slope) === NOT_PRESENT;
    // A frame that was absent last time is not given a zero, unless the whole group is new.
    const sound = (item) =>
        soundEntry(item) && (wasAbsent(item) && !items.every(wasAbsent) ? NOT_PRESENT : soundEntry(item));
    const absent = () => items.every((item) => mayBeAbsent(item, slope)) && NOT_PRESENT;
    return [
        [gettext("No defects"), sound],
        [gettext("As last time"), (item) => repeatedEntry(item, slope)],
        [gettext("Not present"), absent],
        [gettext("Not seen"), () => NOT_SEEN],
    ]
        .map(([label, entryFor]) => {
            const entries = items.map((item) => [item.code, entryFor(item)]).filter(([, entry]) => entry);
            return { label, entries: Object.fromEntries(entries) };
        })
        .filter(({ entries }) => Object.keys(entries).length > 0);
}

/** Only what seldom changes may be repeated with a tap. A defect must be looked at again. */
const repeatedEntry = (item, slope) => isScreening(item) && lastEntry(item, slope);

/** So that nobody repeats answers that they have not read. */
const lastAnswers = (items, slope) =>
    items
        .filter((item) => repeatedEntry(item, slope))
        .map((item) => quiet(titleOf(item), worded(item, slope.last[item.code].value)));
