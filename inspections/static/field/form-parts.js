// What the forms share.
import { notInFuture, now, position, today } from "./device.js";
import { address, ask, banner, button, el, fill, go, labelled, link, press, quiet } from "./dom.js";
import { discard, isNewSlope, isReport, kindOf, queue, saveDraft } from "./items.js";
import * as store from "./store.js";
import { sync } from "./sync.js";

const STILL_ON_SITE_MS = 60 * 60 * 1000;

const heading = (draft) => [
    el("h1", {}, [kindOf(draft), draft.slope.code].filter(Boolean).join(": ")),
    draft.slope.code &&
        !isNewSlope(draft) &&
        el(
            "div",
            { class: "which-slope" },
            quiet(draft.slope.name, draft.slope.place),
            link(gettext("Wrong slope?"), address("move", draft.id), "plain"),
        ),
    draft.problems?.map((problem) => banner(problem, "bad")),
];

/** A labelled control that shows the draft's value under the control's name, and saves it as it is typed. */
export function savedField(draft, label, control) {
    control.value = draft[control.name] ?? "";
    control.addEventListener("input", () => saveDraft(draft, { [control.name]: control.value }));
    return labelled(label, control);
}

export const textField = (draft, name, label) =>
    savedField(draft, label, el("textarea", { name, rows: 3, maxlength: 10_000 }));

export const numberIn = (text) => (text ? Number(text) : undefined);

export function numberField(draft, name, label, attributes = {}) {
    const kind = { type: "number", inputmode: "decimal", min: 0, step: "any" };
    return savedField(draft, label, el("input", { ...kind, name, ...attributes }));
}

export const yesOrNo = () => [
    [true, gettext("Yes")],
    [false, gettext("No")],
];

/** A button for each `[value, text]`. A second tap takes the answer back. */
export function choiceRow(draft, name, label, choices, onchange = () => {}) {
    const show = () => toggles.forEach((toggle, index) => press(toggle, choices[index][0] === draft[name]));
    const toggles = choices.map(([value, text]) =>
        button(text, () => {
            saveDraft(draft, { [name]: draft[name] === value ? undefined : value });
            show();
            onchange();
        }),
    );
    show();
    const style = choices.length > 3 ? "row pairs" : "row";
    return [el("b", {}, label), el("div", { class: style, role: "group", "aria-label": label }, toggles)];
}

/** Which slope, when and where, as the API takes them. */
export const visitOf = (draft) => ({ slope: draft.slope.code, date: draft.date, ...draft.position });

export function dateField(draft) {
    Object.assign(draft, notInFuture(draft));
    const input = el("input", { type: "date", name: "date", min: "1900-01-01", max: today(), required: true });
    return savedField(draft, gettext("Date"), input);
}

/** A draft finished at the office must not take the office's position. */
const isOnSite = (draft) => !draft.revises && now() - draft.createdAt <= STILL_ON_SITE_MS;

/** Shows the draft's position, and finds one if it has none and `mayFind`. */
export function positionLine(draft, mayFind = isOnSite(draft)) {
    const line = quiet();
    const show = (otherwise) => {
        const { latitude, longitude } = draft.position ?? {};
        fill(
            line,
            draft.position ? `${gettext("Position")}: ${latitude.toFixed(5)}°, ${longitude.toFixed(5)}°` : otherwise,
        );
    };
    const none = gettext("No position was recorded.");
    if (draft.position || !mayFind) show(none);
    else {
        show(gettext("Finding the position…"));
        // A fix from half a minute ago may be far down the road.
        position(0).then(async (found) => {
            if (found && (await store.update("items", draft.id, ["draft"], { position: found })))
                draft.position = found;
            show(none);
        });
    }
    return line;
}

export const photoRow = (photos) => [
    el("b", {}, gettext("Photos")),
    el("div", { class: "row" }, photos.camera(""), photos.gallery("")),
    photos.strip(""),
];

/** `content` resolves to the body to post, or to undefined if the user is not ready. */
export function draftForm(draft, sendLabel, content, ...children) {
    const send = el("button", { type: "submit", class: isReport(draft) ? "danger" : "primary" }, sendLabel);

    async function onsubmit(event) {
        event.preventDefault();
        send.disabled = true;
        try {
            const ready = await content();
            if (!ready) return;
            await queue(draft, ready);
            if (isNewSlope(draft)) go("slope", draft.slope.code);
            else go("outbox");
            sync();
        } finally {
            send.disabled = false;
        }
    }

    // The keypad's "Go" key must not send a half-filled form.
    function onkeydown(event) {
        if (event.key === "Enter" && event.target.matches("input:not([type=file])")) {
            event.preventDefault();
            event.target.blur();
        }
    }

    async function throwAway() {
        if (!(await ask(gettext("Discard this draft and its photos?"), [], gettext("Discard")))) return;
        await discard(draft);
        go("visits");
    }

    const footer = [
        send,
        quiet(gettext("The draft is saved on this phone as you type.")),
        button(gettext("Discard"), throwAway, "plain"),
    ];
    return el("form", { class: "stack", onsubmit, onkeydown }, heading(draft), children, footer);
}
