// One group of indicators on the form, with its one-tap answers.
import { button, el, fill, format, press, quiet } from "./dom.js";
import { indicatorField } from "./indicator-field.js";
import { NOT_PRESENT, NOT_SEEN, indicatorsOf, lacks } from "./values.js";

export function groupCard([group, title], draft, enter, photos) {
    const indicators = indicatorsOf(group);
    const codes = indicators.map(({ code }) => code);
    const fields = indicators.map((indicator) => indicatorField(indicator, draft, enter, photos));
    const isSite = group === "site";
    const each = (entry) => Object.fromEntries(codes.map((code) => [code, entry(code)]));
    const wasAbsent = (code) => draft.slope.last[code]?.value === NOT_PRESENT;
    // A frame that was absent last time is not given a zero, unless the whole group is new.
    const sound = each((code) => (wasAbsent(code) && !codes.every(wasAbsent) ? NOT_PRESENT : "0"));
    const answers = [
        [gettext("No defects"), sound],
        [gettext("Not present"), each(() => NOT_PRESENT)],
        [gettext("Not seen"), each(() => NOT_SEEN)],
    ];
    const isGiven = (entries) => codes.every((code) => draft.entries[code] === entries[code]);
    const hasWholeAnswer = () => answers.some(([, entries]) => isGiven(entries));
    const blanks = () => codes.filter((code) => !draft.entries[code]);

    /** One whole answer replaces another. What was entered one by one is never overwritten. */
    function answer(entries) {
        const open = hasWholeAnswer() ? codes : blanks();
        enter(Object.fromEntries(open.map((code) => [code, entries[code]])));
        details.open = !hasWholeAnswer();
    }

    const toggles = answers.map(([label, entries]) => button(label, () => answer(entries)));
    const hint = el("div");
    const startsOpen = isSite ? blanks().length < codes.length : !hasWholeAnswer();
    const details = el(
        "details",
        { open: startsOpen },
        el("summary", {}, format(gettext("Measure %(first)s–%(last)s"), { first: codes[0], last: codes.at(-1) })),
        fields.map((field) => field.element),
    );

    function show() {
        const mixed = !hasWholeAnswer() && blanks().length < codes.length;
        answers.forEach(([, entries], index) => {
            press(toggles[index], isGiven(entries));
            toggles[index].disabled = mixed && !blanks().length;
        });
        const left = { codes: blanks().join(", ") };
        fill(
            hint,
            mixed && left.codes && quiet(format(gettext("These buttons answer for the rest: %(codes)s."), left)),
        );
        for (const field of fields) field.show();
    }

    const oneTap = [el("div", { class: "row" }, toggles), hint];
    const isAbsent = lacks(draft.slope, group);
    if (isAbsent) details.firstChild.after(...oneTap);
    const element = el(
        "section",
        { class: "card", "data-group": group },
        el("h2", {}, title),
        isSite && quiet(gettext("Left blank, the register's values are used.")),
        isAbsent && quiet(gettext("The register lists none. They are sent as not present, unless you measure them.")),
        !isSite && !isAbsent && oneTap,
        details,
    );
    return { element, show };
}
