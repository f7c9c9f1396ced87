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
    element.replaceChildren(...children.flat(Infinity).filter(Boolean));
    return element;
}

/** Puts values into the `%(name)s` places of a translated text. */
export const format = (text, values) => interpolate(text, values, true);

export const button = (label, onclick, style = "") => el("button", { type: "button", class: style, onclick }, label);
export const link = (label, href, style = "") => el("a", { href, class: `button ${style}` }, label);
export const banner = (text, style = "") => el("p", { class: `banner ${style}` }, text);
export const quiet = (...parts) => el("p", { class: "quiet" }, parts.filter(Boolean).join(" · "));
export const labelled = (label, input) => el("label", { class: "labelled" }, label, input);
export const badge = (text, style = "") => el("span", { class: `badge ${style}` }, text);

/** A row of a list that is one large link. */
export const listed = (href, title, aside, ...lines) =>
    el("a", { class: "card listed", href }, el("h3", {}, el("span", {}, title), aside), lines);

export function press(toggle, pressed) {
    toggle.setAttribute("aria-pressed", String(pressed));
}

/** Resolves to whether the user agreed. A line is a text or an element. */
export function ask(title, lines, yes, yesStyle = "primary") {
    const dialog = el(
        "dialog",
        {},
        // Focus on a button would scroll a long question past its first lines.
        el("h2", { tabindex: -1, autofocus: true }, title),
        lines.map((line) => (typeof line === "string" ? el("p", {}, line) : line)),
        el(
            "div",
            { class: "row" },
            button(gettext("Go back"), () => dialog.close()),
            button(yes, () => dialog.close("yes"), yesStyle),
        ),
    );
    document.body.append(dialog);
    dialog.showModal();
    return new Promise((resolve) => {
        dialog.addEventListener("close", () => {
            dialog.remove();
            resolve(dialog.returnValue === "yes");
        });
    });
}

export const go = (...path) => location.replace(address(...path));
export const address = (...path) => `#/${path.map(encodeURIComponent).join("/")}`;
