// The checklist's part of the inspection form: a card for each group, and the worst that was found.
import { config } from "./config.js";
import { banner, el, fill, gradeLine } from "./dom.js";
import { groupCard } from "./group-card.js";
import { GRADE_C, gradeOf, isObserved, parse } from "./values.js";

/** `save` takes a change to the draft. */
export function checklistCards(items, draft, save, photos) {
    const groups = [...new Set(items.map((item) => item.group))];
    const inGroup = (group) => items.filter((item) => item.group === group);
    const groupCards = groups.map((group) => groupCard(inGroup(group), draft, enter, photos));
    // Otherwise a bare cliff's form would open on a screenful of works that it does not have.
    groupCards.sort((a, b) => b.needsAnswer - a.needsAnswer);
    const cards = [...groupCards, worstCard(items, draft)];
    const show = () => cards.forEach((card) => card.show());

    function enter(entries) {
        const entered = items.filter(({ code }) => code in entries).map((item) => [item.code, item]);
        save({
            entries: { ...draft.entries, ...entries },
            enteredUnder: { ...draft.enteredUnder, ...Object.fromEntries(entered) },
        });
        show();
    }

    show();
    return cards.map((card) => card.element);
}

function worstCard(items, draft) {
    const ground = items.filter((item) => item.role === "ground");
    const works = items.filter((item) => ["weighted", "severe"].includes(item.role) && !item.register_field);
    const valueOf = (item) => parse(item, draft.entries[item.code]).value;
    const worstOf = (some) =>
        Math.max(...some.filter((item) => isObserved(valueOf(item))).map((item) => gradeOf(item, valueOf(item))));

    /** Good news of a part must not look like good news of the whole. */
    function line(label, some) {
        const [worst, values] = [worstOf(some), some.map(valueOf)];
        const isWhole = values.length > 0 && !values.includes(undefined);
        if (!values.some(isObserved)) return gradeLine(label, isWhole ? gettext("Not present") : gettext("Not seen"));
        if (worst < GRADE_C && !isWhole) return gradeLine(label, gettext("Seen only in part"));
        return gradeLine(label, config.grades[worst], worst);
    }

    const element = el("section", { class: "card", id: "worst" });
    const show = () =>
        fill(
            element,
            el("h2", {}, gettext("The worst that you found")),
            line(gettext("The ground"), ground),
            line(gettext("The works"), works),
            worstOf([...ground, ...works.filter((item) => item.severe)]) >= GRADE_C &&
                banner(gettext("This is serious. If it cannot wait for review, send an urgent report too.")),
        );
    return { element, show };
}
