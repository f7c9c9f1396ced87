// A slope that the register lacks. Only its place is required.
import { config } from "./config.js";
import { el, quiet } from "./dom.js";
import { choiceRow, draftForm, numberField, numberIn, photoRow, savedField, textField, yesOrNo } from "./form-parts.js";
import { placeText, saveDraft } from "./items.js";
import { photoPicker } from "./photo-picker.js";
import { placeFields } from "./place-fields.js";

/** Made on the phone, so that the slope can be inspected before the server has heard of it. */
const provisionalCode = (id) => `NEW-${id.slice(-10).toUpperCase()}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export async function newSlopeForm(draft) {
    const photos = photoPicker(draft);
    const place = await placeFields(draft);

    async function content() {
        await photos.count();
        const found = place.read();
        if (!found) return undefined;
        const { chainage, ...where } = found;
        const chosen = ["name", "side", "slope_type", "material", ...config.works.map(([works]) => works)];
        const observed = {
            code: draft.slope.code ?? provisionalCode(draft.id),
            ...where,
            chainage_start: chainage,
            ...Object.fromEntries(chosen.map((field) => [field, draft[field]])),
            ...Object.fromEntries(["height", "slope_angle", "length"].map((size) => [size, numberIn(draft[size])])),
        };
        await saveDraft(draft, { slope: asKept(observed) });
        return { ...observed, description: draft.description };
    }

    return draftForm(
        draft,
        gettext("Register the slope"),
        content,
        quiet(gettext("You can inspect it at once. An engineer confirms it later. Leave blank what you do not know.")),
        place.element,
        el(
            "section",
            { class: "card" },
            el("h2", {}, gettext("What is it like?")),
            savedField(draft, gettext("Name"), el("input", { name: "name", maxlength: 200 })),
            choiceRow(draft, "side", gettext("Side, facing rising chainage"), config.sides),
            choiceRow(draft, "slope_type", gettext("Kind of slope"), config.slopeTypes),
            choiceRow(draft, "material", gettext("Material"), config.materials),
            el(
                "div",
                { class: "row" },
                numberField(draft, "height", gettext("Height (m)"), { min: 0.1, max: 4000 }),
                numberField(draft, "slope_angle", gettext("Angle (°)"), { min: 1, max: 90 }),
                numberField(draft, "length", gettext("Length (m)"), { min: 0.1, max: 100_000 }),
            ),
        ),
        el(
            "section",
            { class: "card" },
            el("h2", {}, gettext("Which works does it have?")),
            config.works.map(([works, label]) => choiceRow(draft, works, capitalised(label), yesOrNo())),
        ),
        el("section", { class: "card" }, photoRow(photos), textField(draft, "description", gettext("Notes"))),
    );
}

/** In the shape of the slopes that the server sends. */
function asKept({ name = "", chainage_start = null, longitude = null, latitude = null, ...rest }) {
    const place = { longitude, latitude, chainage_start, chainage_end: null };
    return { ...rest, ...place, name, place: placeText(rest.route, chainage_start), unconfirmed: true, last: {} };
}
