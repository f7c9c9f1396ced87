// Where a new slope or a fall is: by route and chainage, by the phone's position, or both.
import { banner, button, el, fill } from "./dom.js";
import { choiceRow, numberField, positionLine, savedField, yesOrNo } from "./form-parts.js";
import { chainageOf, saveDraft } from "./items.js";
import { kept } from "./store.js";

/** `read` gives the place as the API takes it, or else says on the form what is missing. */
export async function placeFields(draft) {
    const routes = new Set([...((await kept("routes")) ?? []), draft.route].filter(Boolean));
    const route = el(
        "select",
        { name: "route" },
        el("option", { value: "" }, gettext("Not listed, or not known")),
        [...routes].map((name) => el("option", { value: name }, name)),
    );
    const position = el("div");
    const again = button(gettext("Take the position again"), findAgain, "plain");
    const showPosition = (mayFind) => fill(position, draft.isThere && [positionLine(draft, mayFind), again]);
    const problem = el("div", { role: "alert" });

    /** The form may have been opened on the way there, or the phone may have had no fix. */
    async function findAgain() {
        await saveDraft(draft, { position: undefined });
        showPosition(true);
    }

    function refuse(text) {
        fill(problem, banner(text, "bad")).scrollIntoView({ block: "center" });
        return undefined;
    }

    function read() {
        // The phone's position says nothing of a place that the inspector has only heard of.
        const here = draft.isThere ? draft.position : undefined;
        if (draft.metres && !draft.km) return refuse(gettext("Give the kilometre too."));
        if (!here && !(draft.route && draft.km))
            return refuse(gettext("Give the route and chainage, or wait at the place until the phone has a position."));
        fill(problem);
        return { ...here, route: draft.route || undefined, chainage: chainageOf(draft) };
    }

    showPosition();
    const element = el(
        "section",
        { class: "card" },
        el("h2", {}, gettext("Where is it?")),
        savedField(draft, gettext("Route"), route),
        el(
            "div",
            { class: "row" },
            numberField(draft, "km", gettext("Kilometre (K)"), { max: 19_999 }),
            numberField(draft, "metres", gettext("+ metres"), { max: 999 }),
        ),
        choiceRow(draft, "isThere", gettext("Are you at the place?"), yesOrNo(), showPosition),
        position,
        problem,
    );
    return { element, read };
}
