// A real OpenID provider on loopback, with its own sign-in page: node provider.mjs PORT CALLBACK PEOPLE_FILE
import { generateKeyPairSync, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, callback, peopleFile] = process.argv.slice(2);
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [{ client_id: "slopeasset", client_secret: "a test secret", redirect_uris: [callback] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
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
// A person's `spoil` changes the header or claims of their ID token, which is then signed as it says.
provider.use(async (context, next) => {
    await next();
    if (!context.body?.id_token) return;
    const parts = context.body.id_token.split(".");
    const [header, claims] = parts.slice(0, 2).map((part) => JSON.parse(Buffer.from(part, "base64url")));
    const { spoil } = JSON.parse(readFileSync(peopleFile))[claims.sub];
    if (!spoil) return;
    const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
    const text = `${encode({ ...header, ...spoil.header })}.${encode({ ...claims, ...spoil.claims })}`;
    const signatures = { fresh: sign("sha256", Buffer.from(text), privateKey).toString("base64url"), old: parts[2], none: "" };
    context.body.id_token = `${text}.${signatures[spoil.signature ?? "fresh"]}`;
});
provider.listen(port, "127.0.0.1");
