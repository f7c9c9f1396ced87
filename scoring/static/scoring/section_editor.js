// The section editor: tables that are kept in step with the form's JSON text, and a drawing of it.
// The server does all the checking. An input's data-key, and a list's data-list, are its key in the JSON.
// Other scripts send it "replace" with a whole section, and "hold" as a point starts to move. It sends them "drawn".
// The form of joint sets is the same editor with other tables.
"use strict";

document.addEventListener("DOMContentLoaded", () => {
    const editor = document.querySelector("[data-editor]");
    const tables = editor.querySelector("[data-tables]");
    const text = editor.querySelector("textarea");
    const drawing = editor.querySelector("[data-answer]");
    const POINTS = ["head", "tip"];
    const ALWAYS_ONE_ROW = ["ground", "layers", "outline", "joints"];
    const undo = editor.querySelector("[data-undo]");
    const earlier = [];
    let timer, typedIn;

    const rowsOf = (list) => list.querySelector(":scope > [data-rows]");
    const ownerOf = (element) => element.parentElement.closest("[data-rows] > *, [data-tables]");
    const within = (owner, selector) => [...owner.querySelectorAll(selector)].filter((each) => ownerOf(each) === owner);
    const named = (value) => (Array.isArray(value) ? { x: value[0], y: value[1] } : value);
    const isBlank = (value) => Object.values(value).every((each) => each === undefined || each === false);

    function addRow(list, value = {}, before = null) {
        const row = list.querySelector(":scope > template").content.firstElementChild.cloneNode(true);
        rowsOf(list).insertBefore(row, before);
        fill(row, value);
        return row;
    }

    function fill(owner, record) {
        // A key that has no input is kept, and so is an explicit false: saving must change nothing by itself.
        const offered = within(owner, "[data-key], [data-list]").map(({ dataset }) => (dataset.key ?? dataset.list).split(".")[0]);
        const isKept = ([key, value]) => value === false || !offered.includes(key);
        owner.kept = Object.fromEntries(Object.entries(named(record) ?? {}).filter(isKept));
        for (const input of within(owner, "[data-key]")) {
            const value = input.dataset.key.split(".").reduce((part, key) => named(part)?.[key], record);
            if (value && input.options && ![...input.options].some((option) => option.value === value)) input.add(new Option(value));
            if (input.type === "checkbox") input.checked = value === true;
            else input.value = value ?? "";
            if (value && input.closest(".record details")) input.closest("details").open = true;
        }
        for (const list of within(owner, "[data-list]")) {
            const values = record?.[list.dataset.list];
            rowsOf(list).replaceChildren();
            if (Array.isArray(values)) values.slice(0, 1000).forEach((value) => addRow(list, value));
            if (!values?.length && ALWAYS_ONE_ROW.includes(list.dataset.list)) addRow(list);
        }
    }

    // What is not a number is sent as typed, so that the server can refuse it by name.
    function valueOf(input) {
        if (input.type === "checkbox") return input.checked || undefined;
        if (input.options || "text" in input.dataset) return input.value.trim() || undefined;
        const typed = input.value.normalize("NFKC").replace("−", "-").trim();
        if (typed === "") return undefined;
        return Number.isFinite(Number(typed)) ? Number(typed) : typed;
    }

    // Also notes on each input the name by which the server's refusals know it.
    function read(owner, prefix) {
        const record = { ...owner.kept };
        for (const input of within(owner, "[data-key]")) {
            const [key, part] = input.dataset.key.split(".");
            const value = valueOf(input);
            input.dataset.path = prefix + input.dataset.key;
            if (value !== undefined) record[key] = part ? { ...record[key], [part]: value } : value;
        }
        for (const key of POINTS) if (record[key]) record[key] = [record[key].x, record[key].y];
        for (const list of within(owner, "[data-list]")) {
            const values = [];
            for (const row of rowsOf(list).children) {
                const value = read(row, `${prefix}${list.dataset.list}[${values.length + 1}].`);
                row.classList.toggle("blank", isBlank(value));
                if (!isBlank(value)) values.push("pair" in row.dataset ? [value.x, value.y] : value);
            }
            if (values.length) record[list.dataset.list] = values;
        }
        return record;
    }

    async function redraw() {
        const body = new URLSearchParams(new FormData(text.form));
        if (!(await showFragment(drawing, editor.dataset.editor, { method: "POST", body }))) return;
        const where = drawing.querySelector("[data-where]")?.dataset.where;
        for (const input of tables.querySelectorAll("[data-key]")) {
            const path = input.dataset.path ?? "";
            const atFault = where && !input.closest(".blank") && (path === where || path.startsWith(`${where}.`));
            input.setAttribute("aria-invalid", Boolean(atFault));
        }
        editor.dispatchEvent(new Event("drawn"));
    }

    function redrawSoon() {
        drawing.wanted = null; // an answer that is on its way is of an earlier section
        drawing.setAttribute("aria-busy", "true");
        clearTimeout(timer);
        timer = setTimeout(redraw, 300);
    }

    function tablesChanged() {
        text.value = JSON.stringify(read(tables, ""));
        redrawSoon();
    }

    function textChanged() {
        try {
            fill(tables, JSON.parse(text.value || "{}"));
            read(tables, "");
        } catch {
            // The tables stay as they were, and the drawing's place says what is wrong with the text.
        }
        redrawSoon();
    }

    function remember() {
        if (earlier.at(-1) !== text.value) earlier.push(text.value);
        if (undo) undo.disabled = false;
        typedIn = null;
    }

    editor.addEventListener("replace", (event) => {
        remember();
        text.value = JSON.stringify(event.detail);
        textChanged();
    });
    editor.addEventListener("hold", () => {
        remember();
        clearTimeout(timer);
        drawing.wanted = null;
    });
    undo?.addEventListener("click", () => {
        text.value = earlier.pop();
        undo.disabled = !earlier.length;
        typedIn = null;
        textChanged();
    });

    tables.addEventListener("input", (event) => {
        // What is typed into one input is one step, so that undoing a build does not also lose the values typed since.
        if (event.isTrusted && event.target !== typedIn) {
            remember();
            typedIn = event.target;
        }
        tablesChanged();
    });
    text.addEventListener("input", textChanged);
    text.form.elements.face_direction?.addEventListener("input", redrawSoon);

    tables.addEventListener("click", (event) => {
        const button = event.target.closest("[data-add], [data-insert], [data-remove]");
        if (!button) return;
        const list = button.closest("[data-list]");
        remember();
        if ("remove" in button.dataset) ownerOf(button).remove();
        else addRow(list, {}, "insert" in button.dataset ? ownerOf(button) : null).querySelector("input").focus();
        tablesChanged();
    });

    // Enter moves down a table of points, as in a spreadsheet. It must not save a half-typed section.
    tables.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || !event.target.matches("input")) return;
        event.preventDefault();
        const row = event.target.closest("[data-pair]");
        if (row) (row.nextElementSibling ?? addRow(row.closest("[data-list]"))).querySelector("input").focus();
    });

    tables.addEventListener("paste", (event) => {
        let row = event.target.closest("[data-pair]");
        const pasted = event.clipboardData.getData("text").trim().split(/[\r\n]+/);
        // With tabs or semicolons between the columns, a comma belongs to its number.
        const points = pasted.map((line) => line.trim().split(/[\t;]/.test(line) ? /[\t;]/ : /[\s,]+/));
        if (!row || !points.every((point) => point.length === 2)) return;
        event.preventDefault();
        const list = row.closest("[data-list]");
        for (const point of points) {
            row ??= addRow(list);
            fill(row, point);
            row = row.nextElementSibling;
        }
        tablesChanged();
    });

    textChanged();
});
