// Talking to the server, and only ever as the user whose drafts these are.
import { config } from "./config.js";
import { setClock } from "./device.js";
import { announce } from "./store.js";

const REPLY_SECONDS = 30;
const UPLOAD_SECONDS = 180;
const MARK = `field.signIn.${config.user}`;
const SIGNED_OUT_MARK = "field.signedOut";
// The server ends the session of any request that carries this cookie, so no other page of the site stays open either.
const SIGN_OUT_COOKIE = "field_sign_out=1; path=/; max-age=31536000; samesite=lax";

/** `state` is unknown, online, offline, expired, or other (somebody else has signed in). */
export const contact = { state: "unknown" };

let isLeaving = false;

/** The server changes this cookie at every sign-in and sign-out. */
const browserMark = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

/** Whether anybody has signed in or out in this browser since this user was last known to be signed in. */
const signInChanged = () => !["", config.signInMark, localStorage.getItem(MARK)].includes(browserMark());

/** Whether the user has signed out on the phone, and the server has yet to hear of it. */
export const isSigningOut = () => localStorage.getItem(SIGNED_OUT_MARK) === browserMark();

/** Whether whoever holds the phone may not be this user. */
export const isLocked = () => contact.state === "other" || isSigningOut() || signInChanged();

export function beginSignOut() {
    isLeaving = true;
    localStorage.setItem(SIGNED_OUT_MARK, browserMark());
    document.cookie = SIGN_OUT_COOKIE;
    announce();
}

async function finishSignOut() {
    if (isSigningOut()) {
        // Set again, since Safari keeps a script's cookie for only a week.
        document.cookie = SIGN_OUT_COOKIE;
        await request(config.urls.session);
    }
    if (!isSigningOut()) location.replace(config.urls.signIn);
}

/** Resolves to whether the server is there and still knows us as this user. */
export async function connect() {
    // Any request may have been the one that told the server, so this page remembers that it is to leave.
    if (isSigningOut()) isLeaving = true;
    if (isLeaving) {
        await finishSignOut();
        return false;
    }
    const reply = await request(config.urls.session);
    if (reply.redirected) contact.state = "expired";
    else if (!reply.body?.user) contact.state = "offline";
    else if (reply.body.user !== config.user) contact.state = "other";
    else {
        contact.state = "online";
        // The service worker keeps the page that this fetches, so the app next opens offline with the new checklist.
        if (JSON.stringify(reply.body.checklist) !== JSON.stringify(config.checklist)) request(config.urls.app);
        Object.assign(config, reply.body);
        localStorage.setItem(MARK, config.signInMark);
        setClock(reply.body.now);
    }
    announce();
    return contact.state === "online";
}

/** The body of a GET, or undefined if there is none to be had. */
export async function read(path, query = {}) {
    if (isLocked()) return undefined;
    const reply = await request(`${config.urls.api}${path}?${new URLSearchParams(query)}`);
    return reply.status === 200 ? reply.body : undefined;
}

/** The first rows of a list, and whether they are all. Undefined if any page fails to come. */
export async function readList(path, query, limit) {
    const rows = [];
    for (;;) {
        const page = await read(path, query);
        if (!page) return undefined;
        rows.push(...page.results);
        if (!page.next || rows.length >= limit) return { rows, whole: !page.next };
        query = new URL(page.next).searchParams;
    }
}

export function post(path, body) {
    // The token belongs to this user's sign-in, so the server refuses the post under anybody else's.
    const headers = { "X-CSRFToken": config.csrfToken };
    const url = config.urls.api + path;
    if (body instanceof FormData) return request(url, { method: "POST", headers, body }, UPLOAD_SECONDS);
    headers["Content-Type"] = "application/json";
    return request(url, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Never rejects. A status of 0 means that no reply came, so the request may or may not have arrived. */
async function request(url, options = {}, seconds = REPLY_SECONDS) {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), seconds * 1000);
    try {
        const response = await fetch(url, { ...options, redirect: "manual", signal: deadline.signal });
        const body = await response.json().catch(() => undefined);
        return { status: response.status, redirected: response.type === "opaqueredirect", body };
    } catch {
        return { status: 0 };
    } finally {
        clearTimeout(timer);
    }
}
