// The field app must run on the browsers that package.json lists under "browserslist".
import compat from "eslint-plugin-compat";
import es from "eslint-plugin-es-x";
import globals from "globals";

const FROM_DJANGO = { gettext: "readonly", interpolate: "readonly", BUILD: "readonly" };
// The compat plugin misses these, mostly because it cannot tell what an object is. The browser tests catch the rest.
const NEWER_METHODS = ["at", "timeout", "replaceChildren", "showModal", "requestSubmit", "showPicker", "randomUUID"];
// These would be reported on every array's method, or record's field, of the same name.
const AMBIGUOUS = [
    ...["every", "filter", "find", "flatmap", "foreach", "map", "reduce", "some"].map(
        (name) => `iterator-prototype-${name}`,
    ),
    ...["array-prototype-at", "string-prototype-at"],
];

export default [
    { ignores: ["**/vendor/"] },
    compat.configs["flat/recommended"],
    es.configs["flat/restrict-to-es2020"],
    {
        languageOptions: { globals: { ...globals.browser, ...FROM_DJANGO } },
        settings: { "es-x": { aggressive: true }, lintAllEsApis: true },
        rules: {
            "no-undef": "error",
            "no-unused-vars": ["error", { ignoreRestSiblings: true }],
            "no-restricted-syntax": [
                "error",
                ...NEWER_METHODS.map((name) => ({
                    selector: `CallExpression[callee.property.name="${name}"]`,
                    message: `Old phones lack ${name}().`,
                })),
            ],
            // Older than 2020, but Safari lacked it until 16.4.
            "es-x/no-regexp-lookbehind-assertions": "error",
            // Newer than 2020, but both browsers have it.
            "es-x/no-numeric-separators": "off",
            ...Object.fromEntries(AMBIGUOUS.map((rule) => [`es-x/no-${rule}`, "off"])),
        },
    },
];
