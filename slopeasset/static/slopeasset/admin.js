// What every admin page needs besides the theme's own script.
"use strict";

// The server acts once on a form that is sent twice, but the browser would drop the first answer,
// and a new token is shown only in that one.
document.addEventListener("click", (event) => {
    const button = event.target.closest("button, input");
    if (event.detail > 1 && button?.type === "submit" && button.form?.method === "post") event.preventDefault();
});

// Ask before edits are lost. The values are compared, because scripts change them without any event.
document.addEventListener("DOMContentLoaded", () => {
    const mark = document.querySelector("[data-ask-before-leaving]");
    if (!mark) return;
    const form = mark.closest("form");
    const values = () => new URLSearchParams(new FormData(form)).toString();
    let safe = mark.dataset.askBeforeLeaving === "always" ? null : values();
    form.addEventListener("submit", () => (safe = values()));
    window.addEventListener("beforeunload", (event) => {
        if (values() !== safe) event.preventDefault();
    });
});

// A term's button shows its meaning in one note, which lies outside any table that would clip it.
document.addEventListener("DOMContentLoaded", () => {
    const MARGIN = 8;
    const note = Object.assign(document.createElement("div"), { className: "term-note", role: "status" });
    document.body.append(note);
    let open = null;

    function place() {
        if (!open) return;
        const { left, top, bottom } = open.getBoundingClientRect();
        const fitsBelow = bottom + note.offsetHeight + 2 * MARGIN < innerHeight;
        note.style.top = `${fitsBelow ? bottom + MARGIN : top - note.offsetHeight - MARGIN}px`;
        note.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - note.offsetWidth - MARGIN))}px`;
    }

    function show(button) {
        open?.setAttribute("aria-expanded", "false");
        open = button;
        open?.setAttribute("aria-expanded", "true");
        note.textContent = open?.dataset.meaning ?? "";
        place();
    }

    document.addEventListener("click", ({ target }) => {
        const button = target.closest(".term");
        if (target !== note) show(button === open ? null : button);
    });
    document.addEventListener("keydown", ({ key }) => (key === "Escape" || key === "Tab") && show(null));
    document.addEventListener("scroll", place, { capture: true });
});

window.addEventListener("load", () => {
    // The current page's group may open below the sidebar's fold.
    document.querySelector(".menu details [aria-current]")?.scrollIntoView({ block: "nearest" });
    // Select2 leaves the box that one types in without a label.
    for (const select of document.querySelectorAll("select[multiple].select2-hidden-accessible")) {
        const box = select.nextElementSibling.querySelector(".select2-search__field");
        box?.setAttribute("aria-label", select.labels[0]?.textContent.trim() ?? select.name);
    }
});
