// A real OpenID provider on loopback, with its own sign-in page: node provider.mjs PORT CALLBACK PEOPLE_FILE
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, callback, peopleFile] = process.argv.slice(2);
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [{ client_id: "slopeasset", client_secret: "a test secret", redirect_uris: [callback] }],
    jwks: { keys: [key] },
    cookies: { keys: ["a test key"] },
    pkce: { required: () => true },
    claims: {
        profile: ["preferred_username", "given_name", "family_name"],
        email: ["email", "email_verified"],
        groups: ["groups"],
    },
    // The file is read each time, so that a test can change somebody's groups.
    findAccount: (context, sub) => ({
        accountId: sub,
        claims: () => ({ sub, ...JSON.parse(readFileSync(peopleFile))[sub] }),
    }),
    // An agency's provider does not ask its staff to consent.
    async loadExistingGrant({ oidc }) {
        const grant = new provider.Grant({ clientId: oidc.client.clientId, accountId: oidc.session.accountId });
        grant.addOIDCScope("openid profile email groups");
        await grant.save();
        return grant;
    },
});
// Its pages name a font on another host, which no test may fetch.
provider.use(async (context, next) => {
    context.set("Content-Security-Policy", "default-src 'self' 'unsafe-inline'");
    await next();
});
provider.listen(port, "127.0.0.1");
