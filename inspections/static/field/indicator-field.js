// One indicator on the form.
import { config } from "./config.js";
import { banner, button, el, fill, format, press, quiet } from "./dom.js";
import { NOT_PRESENT, NOT_SEEN, gradeOf, isJump, parse, titleOf, worded } from "./values.js";

/** `enter` takes new entries by code. `show` draws the field from the draft. */
export function indicatorField(indicator, draft, enter, photos) {
    const { code } = indicator;
    const last = draft.slope.last[code];
    const marks = { [NOT_PRESENT]: gettext("Not present"), [NOT_SEEN]: gettext("Not seen") };
    const input = el("input", {
        id: code,
        inputmode: indicator.whole ? "numeric" : "decimal",
        autocomplete: "off",
        maxlength: 12,
        "aria-describedby": `${code}-verdict`,
        oninput: () => enter({ [code]: input.value }),
    });
    const verdict = el("div", { id: `${code}-verdict`, "aria-live": "polite" });
    const toggles = Object.entries(marks).map(([mark, label]) => [
        mark,
        button(label, () => enter({ [code]: draft.entries[code] === mark ? "" : mark })),
    ]);

    function show() {
        const entry = draft.entries[code] ?? "";
        const { value, error } = parse(indicator, entry);
        const text = Object.hasOwn(marks, entry) ? "" : entry;
        if (input.value !== text) input.value = text;
        input.setAttribute("aria-invalid", Boolean(error));
        for (const [mark, toggle] of toggles) press(toggle, entry === mark);
        const grade = typeof value === "number" ? gradeOf(indicator, value) : null;
        fill(
            verdict,
            error && banner(error, "bad"),
            grade !== null && el("p", { class: `grade grade-${grade}` }, config.grades[grade]),
            jumpIn(indicator, draft) && banner(gettext("A large change from last time. Check it.")),
        );
    }

    const registered = draft.slope[indicator.registerField] ?? null;
    const element = el(
        "div",
        { class: "indicator", "data-indicator": code },
        el("label", { for: code }, titleOf(indicator)),
        quiet(indicator.help),
        last &&
            el(
                "p",
                {},
                format(gettext("Last seen: %(value)s, %(date)s"), { ...last, value: worded(indicator, last.value) }),
            ),
        registered !== null &&
            el("p", {}, format(gettext("In the register: %(value)s"), { value: worded(indicator, registered) })),
        el(
            "div",
            { class: "row entry" },
            el("span", { class: "measure" }, input, indicator.unit || gettext("count")),
            photos.camera(code),
        ),
        verdict,
        el(
            "div",
            { class: "row" },
            toggles.map(([, toggle]) => toggle),
        ),
        photos.strip(code),
    );
    return { element, show };
}

/**
 * The change in words, if it is large enough to ask about.
 * A revision's "last time" is the version that it corrects, unless that was entered on another slope.
 */
export function jumpIn(indicator, draft) {
    const { revised, slope } = draft;
    const last = revised?.slope === slope.code ? revised.indicators[indicator.code] : slope.last[indicator.code]?.value;
    const { value } = parse(indicator, draft.entries[indicator.code]);
    if (!isJump(indicator, last, value)) return undefined;
    const words = { indicator: titleOf(indicator), last: worded(indicator, last), value: worded(indicator, value) };
    return format(gettext("%(indicator)s was %(last)s, and is now %(value)s."), words);
}
