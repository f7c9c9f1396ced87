import { config } from "./config.js";
import { isInFuture } from "./device.js";
import { ask, banner, button, el, format, labelled, press, quiet } from "./dom.js";
import { dateField, draftForm, photoRow, positionLine, textField } from "./form-parts.js";
import { groupCard } from "./group-card.js";
import { jumpIn } from "./indicator-field.js";
import { saveDraft } from "./items.js";
import { photoPicker } from "./photo-picker.js";
import { parse } from "./values.js";

export function inspectionForm(draft) {
    const photos = photoPicker(draft);
    const cards = config.groups.map((group) => groupCard(group, draft, enter, photos));
    const show = () => cards.forEach((card) => card.show());

    function enter(entries) {
        saveDraft(draft, { entries: { ...draft.entries, ...entries } });
        show();
    }

    async function content() {
        const read = config.indicators.map((indicator) => ({
            ...indicator,
            ...parse(indicator, draft.entries[indicator.code]),
        }));
        const wrong = read.find(({ error }) => error);
        if (wrong) {
            const input = document.getElementById(wrong.code);
            input.closest("details").open = true;
            input.focus();
            return undefined;
        }
        const doubts = doubtsIn(draft);
        if (doubts.length && !(await ask(gettext("Is this right?"), doubts, gettext("Yes, send it")))) return undefined;
        return {
            indicators: Object.fromEntries(read.map(({ code, value }) => [code, value])),
            time: draft.time || undefined,
            notes: draft.notes,
            weather: draft.weather,
            revises: draft.revises,
            photos_taken: await photos.count(),
        };
    }

    show();
    return draftForm(
        draft,
        gettext("Send the inspection"),
        content,
        draft.revised &&
            banner(gettext("This is a revision. It replaces the earlier version once an engineer approves it.")),
        draft.revised?.review_note && banner(format(gettext("The reviewer wrote: %(review_note)s"), draft.revised)),
        cards.map((card) => card.element),
        el(
            "section",
            { class: "card" },
            el("h2", {}, gettext("The visit")),
            el("b", {}, gettext("Weather")),
            weatherRow(draft),
            photoRow(photos),
            textField(draft, "notes", gettext("Notes")),
            dateAndTime(draft),
            positionLine(draft),
        ),
    );
}

function doubtsIn(draft) {
    const jumps = config.indicators.map((indicator) => jumpIn(indicator, draft)).filter(Boolean);
    const blank = config.indicators.filter(({ code, registerField }) => !registerField && !draft.entries[code]?.trim());
    const codes = blank.map(({ code }) => code).join(", ");
    return codes ? [...jumps, format(gettext("Left blank, and sent as not seen: %(codes)s."), { codes })] : jumps;
}

/** The time orders the visits of one day. It is when the form was begun, which says nothing of any other day. */
function dateAndTime(draft) {
    const date = dateField(draft);
    const opened = { date: draft.date, time: draft.time };
    const input = el("input", { type: "time", name: "time", value: draft.time?.slice(0, 5) });
    let isTyped = false;

    function setTime(time) {
        saveDraft(draft, { time });
        input.setCustomValidity(isInFuture(draft) ? gettext("This time is still to come.") : "");
    }

    input.addEventListener("input", () => {
        isTyped = true;
        setTime(input.value && `${input.value}:00`);
    });
    date.addEventListener("input", () => {
        if (isTyped) return setTime(draft.time);
        setTime(draft.date === opened.date ? opened.time : undefined);
        input.value = draft.time?.slice(0, 5) ?? "";
    });
    return [date, labelled(gettext("Time of the visit"), input), quiet(gettext("Leave it blank if you do not know."))];
}

function weatherRow(draft) {
    const show = () => toggles.forEach((toggle, index) => press(toggle, config.weather[index][0] === draft.weather));
    const toggles = config.weather.map(([weather, label]) =>
        button(label, () => {
            saveDraft(draft, { weather: draft.weather === weather ? "" : weather });
            show();
        }),
    );
    show();
    return el("div", { class: "row pairs", role: "group", "aria-label": gettext("Weather") }, toggles);
}
