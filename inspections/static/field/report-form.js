// An urgent report or a failure. On a registered slope nothing is required, so that it can be sent in a few taps.
import { config } from "./config.js";
import { ask, banner, button, el, fill, format } from "./dom.js";
import * as parts from "./form-parts.js";
import { saveDraft } from "./items.js";
import { photoPicker } from "./photo-picker.js";
import { placeFields } from "./place-fields.js";

const { choiceRow, numberField, numberIn, yesOrNo } = parts;

const PHRASES = {
    urgent_report: [
        gettext("Fresh cracks"),
        gettext("Wall moving"),
        gettext("Water coming out"),
        gettext("Falling rock"),
    ],
    failure: [gettext("Slip"), gettext("Rockfall"), gettext("Wall collapsed"), gettext("Route blocked")],
};

export async function reportForm(draft) {
    const isFailure = draft.kind === "failure";
    const place = draft.slope.code ? undefined : await placeFields(draft);
    const photos = photoPicker(draft);
    const description = parts.textField(draft, "description", gettext("What do you see?"));

    function say(phrase) {
        const area = description.control;
        area.value = [area.value.trim(), phrase].filter(Boolean).join("\n");
        saveDraft(draft, { description: area.value });
    }

    async function content() {
        await photos.count();
        const where = place ? place.read() : parts.visitOf(draft);
        const harm = isFailure ? harmIn(draft) : {};
        if (!where || (isMinor(harm) && !(await confirmMinor()))) return undefined;
        return { ...where, date: draft.date, description: draft.description, ...harm };
    }

    return parts.draftForm(
        draft,
        gettext("Send the report"),
        content,
        banner(
            gettext(
                "If anybody is in danger, call the emergency services first. Managers hear of this report only once it has been sent.",
            ),
        ),
        place?.element,
        el(
            "section",
            { class: "card" },
            el(
                "div",
                { class: "row pairs" },
                PHRASES[draft.kind].map((phrase) => button(phrase, () => say(phrase))),
            ),
            description,
            parts.photoRow(photos),
            isFailure && harmFields(draft),
            parts.dateField(draft),
            !place && parts.positionLine(draft),
        ),
    );
}

function harmFields(draft) {
    const count = el("div");
    const howMany = () => numberField(draft, "casualties", gettext("How many? Blank means one."), { min: 1, step: 1 });
    const showCount = () => fill(count, draft.isAnybodyHurt && howMany());
    showCount();
    return [
        numberField(draft, "volume", gettext("Volume, roughly (m³)")),
        choiceRow(draft, "reachedRoad", gettext("Did it reach the road?"), yesOrNo()),
        choiceRow(draft, "isAnybodyHurt", gettext("Was anybody hurt?"), yesOrNo(), showCount),
        count,
    ];
}

/** A question that was not answered stays unknown. */
function harmIn({ volume, description, reachedRoad, isAnybodyHurt, casualties }) {
    const hurt = isAnybodyHurt ? (numberIn(casualties) ?? 1) : 0;
    return {
        volume: numberIn(volume),
        // However small, a fall that blocks the route is not minor.
        reached_road: description?.includes(gettext("Route blocked")) || reachedRoad,
        casualties: isAnybodyHurt === undefined ? undefined : hurt,
    };
}

/** As the server judges it. A question that was passed over must not silence a report unnoticed. */
const isMinor = ({ volume, reached_road, casualties }) =>
    volume > 0 && volume < config.minorBelow && !reached_road && !casualties;

function confirmMinor() {
    const text = gettext(
        "It is under %(minorBelow)s m³, and you have not said that it reached the road or hurt anybody. It will be recorded, but nobody will be told.",
    );
    return ask(gettext("Is this right?"), [format(text, config)], gettext("Yes, send it"));
}
