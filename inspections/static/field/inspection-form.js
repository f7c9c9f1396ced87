import { checklistCards } from "./checklist-cards.js";
import { itemsOn } from "./checklist.js";
import { config } from "./config.js";
import { isInFuture } from "./device.js";
import { ask, banner, el, format, labelled, quiet } from "./dom.js";
import { choiceRow, dateField, draftForm, photoRow, positionLine, textField, visitOf } from "./form-parts.js";
import { jumpIn } from "./indicator-field.js";
import { saveDraft } from "./items.js";
import { photoPicker } from "./photo-picker.js";
import { parse } from "./values.js";

export function inspectionForm(draft) {
    const photos = photoPicker(draft);
    // Fixed while the form is open, so that what is sent is what was shown.
    const items = itemsOn(draft);

    async function content() {
        const read = items.map((item) => ({ code: item.code, ...parse(item, draft.entries[item.code]) }));
        const wrong = read.find(({ error }) => error);
        if (wrong) {
            const input = document.getElementById(wrong.code);
            input.closest("details").open = true;
            input.focus();
            return undefined;
        }
        const doubts = doubtsIn(items, draft);
        if (doubts.length && !(await ask(gettext("Is this right?"), doubts, gettext("Yes, send it")))) return undefined;
        return {
            ...visitOf(draft),
            indicators: Object.fromEntries(read.map(({ code, value }) => [code, value])),
            time: draft.time || undefined,
            notes: draft.notes,
            weather: draft.weather,
            revises: draft.revises,
            photos_taken: await photos.count(),
        };
    }

    return draftForm(
        draft,
        gettext("Send the inspection"),
        content,
        draft.revised &&
            banner(gettext("This is a revision. It replaces the earlier version once an engineer approves it.")),
        draft.revised?.review_note && banner(format(gettext("The reviewer wrote: %(review_note)s"), draft.revised)),
        checklistCards(items, draft, (change) => saveDraft(draft, change), photos),
        el(
            "section",
            { class: "card" },
            el("h2", {}, gettext("The visit")),
            choiceRow(draft, "weather", gettext("Weather"), config.weather),
            photoRow(photos),
            textField(draft, "notes", gettext("Notes")),
            dateAndTime(draft),
            positionLine(draft),
        ),
    );
}

function doubtsIn(items, draft) {
    const jumps = items.map((item) => jumpIn(item, draft)).filter(Boolean);
    const blank = items.filter((item) => !item.register_field && !draft.entries[item.code]?.trim());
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
