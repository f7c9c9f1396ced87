// Building pages. Text is only ever added as text, never as HTML.

/** An element. A function named `onclick` becomes a listener; a false or missing child is left out. */
export function el(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name.slice(2), value);
        else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
    }
    return fill(element, ...children);
}

export function fill(element, ...children) {
    element.textContent = "";
    element.append(...children.flat(Infinity).filter(Boolean));
    return element;
}

/** Puts values into the `%(name)s` places of a translated text. */
export const format = (text, values) => interpolate(text, values, true);

export const timeOf = (at) =>
    new Date(at).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

export const button = (label, onclick, style = "") => el("button", { type: "button", class: style, onclick }, label);
export const link = (label, href, style = "") => el("a", { href, class: `button ${style}` }, label);
export const banner = (text, style = "") => el("p", { class: `banner ${style}` }, text);
export const quiet = (...parts) => el("p", { class: "quiet" }, parts.filter(Boolean).join(" · "));
export const labelled = (label, input) => el("label", { class: "labelled" }, label, input);
export const badge = (text, style = "") => el("span", { class: `badge ${style}` }, text);

/** `grade` is 0 for A, up to 3 for D. Without one, the line has no colour. */
export const gradeLine = (label, text, grade = "none") =>
    el("p", { class: `grade spread grade-${grade}` }, el("span", {}, label), el("b", {}, text));

/** A row of a list that is one large link. */
export const listed = (href, title, aside, ...lines) =>
    el("a", { class: "card listed", href }, el("h3", {}, el("span", {}, title), aside), lines);

export function press(toggle, pressed) {
    toggle.setAttribute("aria-pressed", String(pressed));
}

const dialogs = new Set();
export const closeDialogs = () => dialogs.forEach((dialog) => dialog.close());

/** A box over the screen. `closed` resolves to what `close` was given. Safari has `<dialog>` only from 15.4. */
export function modal(title, content) {
    // Focus on a button would scroll a long question past its first lines.
    const heading = el("h2", { tabindex: -1 }, title);
    const box = el(
        "div",
        { class: "card", role: "dialog", "aria-modal": "true", "aria-label": title },
        heading,
        content,
    );
    const backdrop = el("div", { class: "backdrop", onkeydown: ({ key }) => key === "Escape" && dialog.close() }, box);
    const keepFocus = ({ target }) => box.contains(target) || heading.focus();
    const focused = document.activeElement;
    const dialog = {};
    dialog.closed = new Promise((resolve) => {
        dialog.close = (answer) => {
            dialogs.delete(dialog);
            document.removeEventListener("focusin", keepFocus);
            backdrop.remove();
            focused?.focus({ preventScroll: true });
            resolve(answer);
        };
    });
    closeDialogs();
    dialogs.add(dialog);
    document.body.append(backdrop);
    document.addEventListener("focusin", keepFocus);
    heading.focus();
    return dialog;
}

/** Resolves to whether the user agreed. A line is a text or an element. */
export function ask(title, lines, yes, yesStyle = "primary") {
    const dialog = modal(title, [
        lines.map((line) => (typeof line === "string" ? el("p", {}, line) : line)),
        el(
            "div",
            { class: "row" },
            button(gettext("Go back"), () => dialog.close()),
            button(yes, () => dialog.close(true), yesStyle),
        ),
    ]);
    return dialog.closed.then(Boolean);
}

export const go = (...path) => location.replace(address(...path));
export const address = (...path) => `#/${path.map(encodeURIComponent).join("/")}`;
