// The phone's clock, position and random numbers.
import { config } from "./config.js";

const CLOCK_ERROR = "field.clockError";
const LEEWAY_MS = 60 * 1000;

export function setClock(serverTime) {
    localStorage.setItem(CLOCK_ERROR, Date.parse(serverTime) - Date.now());
}

/** The time by the server's clock, as far as the last contact tells. */
export const now = (byPhone = Date.now()) => new Date(byPhone + Number(localStorage.getItem(CLOCK_ERROR)));

/** The date and time in the server's time zone. The phone's own date may be ahead, and a future date is refused. */
export function localClock(moment = now()) {
    const digits = { month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", second: "2-digit" };
    const style = { timeZone: config.timeZone, hourCycle: "h23", year: "numeric", ...digits };
    const parts = new Intl.DateTimeFormat("en", style).formatToParts(moment);
    const values = (...types) => types.map((type) => parts.find((part) => part.type === type).value);
    return { date: values("year", "month", "day").join("-"), time: values("hour", "minute", "second").join(":") };
}

export const today = () => localClock().date;

/** Whether a visit is dated later than now. There is leeway, since the server's clock is known only roughly. */
export function isInFuture({ date, time }) {
    const clock = localClock(now(Date.now() + LEEWAY_MS));
    return date > today() || `${date} ${time ?? ""}` > `${clock.date} ${clock.time}`;
}

/** The form takes no future visit, so one comes only from a phone clock that was wrong. Its true time is unknown. */
export function notInFuture(visit) {
    if (!isInFuture(visit)) return visit;
    return { ...visit, date: visit.date > today() ? today() : visit.date, time: undefined };
}

/** Resolves to a longitude and latitude, or to null where there is no fix or no permission. The age is in ms. */
export function position(maximumAge = 30_000) {
    return new Promise((resolve) => {
        navigator.geolocation.getCurrentPosition(
            ({ coords }) => resolve({ longitude: coords.longitude, latitude: coords.latitude }),
            () => resolve(null),
            { enableHighAccuracy: true, timeout: 60_000, maximumAge },
        );
    });
}

/** A version 4 UUID. `crypto.randomUUID` does not exist on plain HTTP. */
export function newId() {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
