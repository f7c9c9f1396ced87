import { position } from "./device.js";
import { address, banner, button, el, fill, format, labelled, quiet } from "./dom.js";
import { redraw } from "./frame.js";
import { askServer, best, byNearness, byText, codeOnMarker } from "./search.js";
import { fileButton } from "./photo-picker.js";
import * as store from "./store.js";

const TYPING_PAUSE_MS = 400;

const canScan = "BarcodeDetector" in window;
const distance = (metres) => (metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`);

export async function findScreen() {
    const open = (code) => (location.hash = address("slope", code));
    return [
        el("h1", {}, gettext("Find a slope")),
        await slopeFinder(open),
        !canScan && quiet(gettext("To open a slope from its marker, point the phone's camera app at the QR code.")),
    ];
}

/** The ways to find a slope. `pick` takes the code of the one chosen. */
export async function slopeFinder(pick) {
    const results = el("div", { class: "stack" });
    let slopes = await store.all("slopes");
    let current, pause;

    function row(slope) {
        const metres = current.metres(slope);
        return el(
            "button",
            { type: "button", class: "card listed", onclick: () => pick(slope.code) },
            el("h3", {}, el("span", {}, slope.code), metres > 0 && distance(metres)),
            quiet(slope.name, slope.place),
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
            slopes = await store.all("slopes");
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

    async function scan([file]) {
        const code = await codeOnMarker(file);
        if (code) pick(code);
        else fill(results, banner(gettext("No marker was found in that photo. Try again from closer."), "bad"));
    }

    const input = el("input", {
        type: "search",
        maxlength: 100,
        placeholder: "G72 K12+300",
        oninput: () => find(byText(input.value)),
    });
    return [
        labelled(gettext("Code, name, or route and chainage"), input),
        el(
            "div",
            { class: "row" },
            button(gettext("Near me"), nearMe),
            canScan && fileButton(gettext("Scan a marker"), { capture: "environment" }, scan),
        ),
        results,
    ];
}
