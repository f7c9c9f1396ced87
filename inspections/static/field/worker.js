// The service worker: opens the app with no network. The server puts `BUILD` before this text.
// It never touches the API or the drafts.
const CACHE = `field-${BUILD.version}`;
const PATIENCE_MS = 3000;

self.addEventListener("install", (event) => {
    // A redirect is the sign-in page, which must not be kept in the app's place.
    const requests = [...BUILD.files, ...BUILD.pages].map(
        (url) => new Request(url, { cache: "reload", redirect: "error" }),
    );
    event.waitUntil(
        caches
            .open(CACHE)
            .then((cache) => cache.addAll(requests))
            .then(() => self.skipWaiting()),
    );
});

self.addEventListener("activate", (event) => event.waitUntil(dropOldVersions().then(() => self.clients.claim())));

self.addEventListener("fetch", (event) => {
    const { pathname } = new URL(event.request.url);
    if (event.request.method !== "GET") return;
    if (BUILD.files.includes(pathname)) event.respondWith(kept(pathname).then((copy) => copy ?? fetch(event.request)));
    else if (BUILD.pages.includes(pathname)) event.respondWith(freshOrKept(event, pathname));
});

const kept = (path) => caches.match(path, { cacheName: CACHE, ignoreVary: true });

async function dropOldVersions() {
    const old = (await caches.keys()).filter((name) => name.startsWith("field-") && name !== CACHE);
    await Promise.all(old.map((name) => caches.delete(name)));
}

/** One bar of signal is worse than none, so the network gets only a few seconds. */
async function freshOrKept(event, path) {
    const fresh = fetch(event.request).then(async (response) => {
        if (response.ok && !response.redirected) await (await caches.open(CACHE)).put(path, response.clone());
        return response;
    });
    event.waitUntil(fresh.catch(() => {}));
    const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
    const response = await Promise.race([fresh.catch(() => undefined), late]);
    const usable = response && response.status < 500 && !response.redirected;
    return usable ? response : ((await kept(path)) ?? fresh);
}
