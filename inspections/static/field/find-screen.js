import { config } from "./config.js";
import { position } from "./device.js";
import { address, banner, button, el, fill, format, labelled, quiet } from "./dom.js";
import { redraw } from "./frame.js";
import { NO_SLOPE, openDraft } from "./items.js";
import { scanMarker } from "./scanner.js";
import { askServer, best, byNearness, byText } from "./search.js";
import { slopesOnPhone } from "./slopes.js";

const TYPING_PAUSE_MS = 400;

const distance = (metres) => (metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`);

export async function findScreen() {
    const open = (code) => (location.hash = address("slope", code));
    return [el("h1", {}, gettext("Find a slope")), await slopeFinder(open), offRegisterButtons()];
}

/** For what is on no registered slope. */
export function offRegisterButtons() {
    async function begin(kind) {
        const draft = await openDraft(kind, NO_SLOPE, { isThere: true });
        location.hash = address("draft", draft.id);
    }

    const buttons = [
        button(gettext("New slope"), () => begin("new_slope")),
        button(gettext("Log a fall"), () => begin("failure"), "danger"),
    ];
    return config.mayInspect && el("div", { class: "row" }, buttons);
}

/** The ways to find a slope. `pick` takes the code of the one chosen. */
export async function slopeFinder(pick) {
    const results = el("div", { class: "stack" });
    let slopes = await slopesOnPhone();
    let current, pause;

    function row(slope) {
        const metres = current.metres(slope);
        return el(
            "button",
            { type: "button", class: "card listed", onclick: () => pick(slope.code) },
            el("h3", {}, el("span", {}, slope.code), metres > 0 && distance(metres)),
            quiet(slope.name, slope.place, slope.unconfirmed && gettext("Unconfirmed")),
        );
    }

    function show() {
        const found = best(slopes, current);
        const code = input.value.trim();
        // With no signal, a slope that is not on the phone can be named only by its code.
        const isFound = found.some((slope) => slope.code.toLowerCase() === code.toLowerCase());
        const mayBeCode = code && (!found.length || !/\s/.test(code)) && !isFound;
        redraw(
            results,
            found.length ? found.map(row) : quiet(gettext("No slope on this phone matches.")),
            mayBeCode && button(format(gettext("Use “%(code)s” as the code"), { code }), () => pick(code), "plain"),
        );
    }

    /** The phone's own matches come at once, and the server's when it answers. */
    function find(search) {
        current = search;
        show();
        clearTimeout(pause);
        pause = setTimeout(async () => {
            await askServer(search);
            slopes = await slopesOnPhone();
            show();
        }, TYPING_PAUSE_MS);
    }

    async function nearMe() {
        fill(results, quiet(gettext("Finding the position…")));
        const here = await position();
        if (here) find(byNearness(here));
        else
            fill(
                results,
                banner(gettext("The phone gave no position. Allow location for this site, or search by code."), "bad"),
            );
    }

    async function scan() {
        const code = await scanMarker();
        if (code) pick(code);
    }

    const input = el("input", {
        type: "search",
        maxlength: 100,
        placeholder: "G72 K12+300",
        oninput: () => find(byText(input.value)),
    });
    return [
        labelled(gettext("Code, name, or route and chainage"), input),
        el("div", { class: "row" }, button(gettext("Near me"), nearMe), button(gettext("Scan a marker"), scan)),
        results,
    ];
}
