// One item of the checklist on the form: a number, or ordered choices.
import { mayBeAbsent } from "./checklist.js";
import { config } from "./config.js";
import { banner, button, el, fill, format, press, quiet } from "./dom.js";
import { sketch } from "./sketches.js";
import * as values from "./values.js";

const { NOT_PRESENT, NOT_SEEN, titleOf, worded } = values;

/** `enter` takes new entries by code. `show` draws the field from the draft. */
export function indicatorField(item, draft, enter, photos) {
    const { code } = item;
    const entry = () => draft.entries[code] ?? "";
    const isChosen = (word) => word === (values.choiceFor(item, entry())?.value ?? entry());
    const toggles = [];

    function toggle(word, label) {
        const element = button(label, () => enter({ [code]: isChosen(word) ? "" : word }));
        toggles.push([word, element]);
        return element;
    }

    const input = el("input", {
        id: code,
        inputmode: item.whole ? "numeric" : "decimal",
        autocomplete: "off",
        maxlength: 12,
        "aria-describedby": `${code}-verdict`,
        oninput: () => enter({ [code]: input.value }),
    });
    const verdict = el("div", { id: `${code}-verdict`, "aria-live": "polite" });

    function show() {
        const { value, error } = values.parse(item, entry());
        const text = [NOT_PRESENT, NOT_SEEN].includes(entry()) ? "" : entry();
        if (input.value !== text) input.value = text;
        input.setAttribute("aria-invalid", Boolean(error));
        for (const [word, element] of toggles) press(element, isChosen(word));
        const grade = values.isObserved(value) && !values.isScreening(item) ? values.gradeOf(item, value) : null;
        fill(
            verdict,
            error && banner(error, "bad"),
            grade !== null && el("p", { class: `grade grade-${grade}` }, config.grades[grade]),
            jumpIn(item, draft) && banner(gettext("A large change from last time. Check it.")),
        );
    }

    const unit = item.unit || (item.whole && gettext("count"));
    const control = values.hasChoices(item)
        ? el(
              "div",
              { id: code, class: "row pairs", role: "group", tabindex: -1, "aria-label": titleOf(item) },
              item.choices.map((choice) => toggle(choice.value, choice.text)),
          )
        : el("span", { class: "measure" }, input, unit && el("span", {}, unit));
    const element = el(
        "div",
        { class: "indicator", "data-indicator": code },
        el("label", { for: code }, titleOf(item)),
        el("div", { class: "guidance" }, quiet(item.guidance), sketch(item.sketch)),
        background(item, draft.slope),
        control,
        verdict,
        el(
            "div",
            { class: "row" },
            (mayBeAbsent(item, draft.slope) || entry() === NOT_PRESENT) && toggle(NOT_PRESENT, gettext("Not present")),
            toggle(NOT_SEEN, gettext("Not seen")),
            photos?.camera(code),
        ),
        photos?.strip(code),
    );
    return { element, show };
}

function background(item, slope) {
    const last = slope.last[item.code];
    const registered = slope[item.register_field] ?? null;
    return [
        last && format(gettext("Last seen: %(value)s, %(date)s"), { ...last, value: worded(item, last.value) }),
        registered !== null && format(gettext("In the register: %(value)s"), { value: worded(item, registered) }),
        !config.checklist.some(({ code }) => code === item.code) &&
            gettext("This item has left the checklist. What you entered is still sent."),
    ].map((text) => text && el("p", {}, text));
}

/**
 * The change in words, if it is large enough to ask about.
 * A revision's "last time" is the version that it corrects, unless that was entered on another slope.
 */
export function jumpIn(item, draft) {
    const { revised, slope } = draft;
    const isCorrection = revised && revised.slope === slope.code;
    const last = isCorrection ? revised.indicators[item.code] : slope.last[item.code]?.value;
    const { value } = values.parse(item, draft.entries[item.code]);
    if (!values.isJump(item, last, value)) return undefined;
    const words = { indicator: titleOf(item), last: worded(item, last), value: worded(item, value) };
    return format(gettext("%(indicator)s was %(last)s, and is now %(value)s."), words);
}
