// The drawings beside items, by the names in inspections.choices.Sketch. What to look for is in red.
// Each is a list of [style, path] on a canvas of 120 by 80. The styles are in field.css.
const SOIL_SLOPE = ["soil", "M0 18H46L92 66H120V80H0Z"];

const SKETCHES = {
    crack: [
        ["soil", "M0 26H30L35 42L32 50L38 66L40 50L44 42L44 26H66L106 70H120V80H0Z"],
        ["mark", "M30 26L35 42L32 50L38 66L40 50L44 42L44 26Z"],
        ["pointer", "M14 16H30M25 12L30 16L25 20M60 16H44M49 12L44 16L49 20"],
    ],
    step: [
        ["soil", "M0 24H38L42 42H78L108 70H120V80H0Z"],
        ["dashed", "M42 42Q52 72 104 68"],
        ["line", "M6 22H80"],
        ["pointer", "M62 24V41M58 29L62 24L66 29M58 36L62 41L66 36"],
    ],
    bulge: [
        ["soil", "M0 14H30L58 42Q98 36 94 68H120V80H0Z"],
        ["mark", "M58 42Q98 36 94 68H84Z"],
        ["pointer", "M94 42L108 32M100 32H108V40"],
    ],
    seepage: [
        SOIL_SLOPE,
        ["dashed", "M2 36Q40 36 72 46"],
        ["water", "M72 46Q86 44 96 64H116M76 52Q82 54 86 62"],
        ["pointer", "M100 22L82 40M82 32V40H90"],
    ],
    gully: [
        ["soil", "M0 24H38L50 58L60 66L70 56L82 24H120V80H0Z"],
        ["dashed", "M38 24H82"],
        ["pointer", "M60 26V62M56 31L60 26L64 31M56 57L60 62L64 57"],
    ],
    debris: [
        ["soil", "M0 14H30Q32 44 62 46L82 68H120V80H0Z"],
        ["dashed", "M30 14L62 46"],
        ["mark", "M62 46Q76 42 86 52Q104 54 112 68H82Z"],
    ],
    block: [
        ["rock", "M0 6H34L36 40L56 44L60 70H120V80H0Z"],
        ["mark", "M42 10L68 14L66 44L39 39Z"],
        ["pointer", "M80 14V44M76 19L80 14L84 19M76 39L80 44L84 39"],
    ],
    fall: [
        ["rock", "M0 6H24L30 24L28 38L38 72H50L54 64H120V80H0Z"],
        ["road", "M78 64H120"],
        ["dashed", "M30 18Q52 20 60 54Q76 28 94 52"],
        ["mark", "M39 71L41 63L49 64L50 71ZM59 63L61 55L69 57V63ZM91 61L93 52L103 54L102 61Z"],
    ],
    ditch: [
        ["rock", "M0 6H24L30 24L28 38L36 74H62L74 56H120V80H0Z"],
        ["road", "M84 56H120"],
        ["line", "M44 73L45 65L54 64L56 73Z"],
        ["pointer", "M34 50H74M39 46L34 50L39 54M69 46L74 50L69 54"],
    ],
    joints: [
        ["rock", "M0 6H52L70 68H120V80H0Z"],
        ["road", "M86 68H120"],
        ["pointer", "M22 7L59 30M3 14L66 53M3 33L58 67M74 34L94 46M85 47L94 46L90 38"],
    ],
    net: [
        ["rock", "M8 6H112V74H8Z"],
        ["line", "M8 28L30 6M8 52L54 6M10 74L78 6M34 74L102 6M58 74L112 20M82 74L112 44"],
        ["line", "M90 6L112 28M66 6L112 52M42 6L110 74M18 6L86 74M8 20L62 74M8 44L38 74"],
        ["mark", "M42 30L58 34L70 24L74 40L84 52L66 52L54 62L50 48L38 44Z"],
    ],
    anchor: [
        ["soil", "M0 6H62L88 74H0Z"],
        ["line", "M8 44L72 22M16 72L54 59M62 58L94 47"],
        ["road", "M66 12L73 32"],
        ["mark", "M88 38L93 36L101 56L96 58Z"],
        ["pointer", "M101 44L114 39M107 36L114 39L111 46"],
    ],
    pile: [
        ["soil", "M0 14H24L52 34L54 56H120V80H0Z"],
        ["dashed", "M54 76V14"],
        ["mark", "M54 76L70 16L81 19L65 78Z"],
        ["pointer", "M86 24H106M100 19L106 24L100 29"],
    ],
};

function svg(tag, attributes, children = []) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

/** Undefined for an item with none. The guidance beside it says the same in words. */
export function sketch(name) {
    const paths = SKETCHES[name]?.map(([style, d]) => svg("path", { class: style, d }));
    return paths && svg("svg", { class: "sketch", viewBox: "0 0 120 80", "aria-hidden": true }, paths);
}
