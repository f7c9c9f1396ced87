// Prints a script that deletes every browser API which iOS 15.0 or Chrome 80 lacks, by MDN's compatibility data.
import data from "@mdn/browser-compat-data/forLegacyNode";

const OLDEST = { chrome_android: 80, safari_ios: 15 };

const isPlain = (support) => !support.flags && !support.prefix && !support.alternative_name;
const hasSince = (oldest) => (support) =>
    isPlain(support) && parseFloat(String(support.version_added).replace("≤", "")) <= oldest;
const isLacked = ({ __compat }) =>
    __compat &&
    !Object.entries(OLDEST).every(([name, oldest]) => [__compat.support[name]].flat().some(hasSince(oldest)));

function lackedIn(features, path = []) {
    return Object.entries(features).flatMap(([name, feature]) => {
        if (name === "__compat") return [];
        const here = [...path, name];
        return [...(isLacked(feature) ? [here] : []), ...(path.length ? [] : lackedIn(feature, here))];
    });
}

function remove(paths) {
    const owners = { TypedArray: Object.getPrototypeOf(Uint8Array), Window: globalThis };
    const holders = paths.map(([owner, member]) => {
        const found = owners[owner] ?? globalThis[owner];
        if (!member) return [owner, [globalThis]];
        // Response.json() is new, and response.json() is not.
        return member.endsWith("_static")
            ? [member.replace("_static", ""), [found]]
            : [member, [found, found?.prototype]];
    });
    for (const [name, objects] of holders)
        for (const object of objects) if (object) Reflect.deleteProperty(object, name);
}

const paths = [...lackedIn(data.api), ...lackedIn(data.javascript.builtins)];
console.log(`(${remove})(${JSON.stringify(paths)})`);
