// A real OpenID Connect provider on loopback, and signing in through it: in Chromium, or with bare requests.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import OidcProvider from "oidc-provider";
import type { Page } from "playwright-core";
import type { Answer, Json, Server, Site } from "./lineage.ts";
import { listen } from "./net.ts";

const CLIENT = "lineage";
const SECRET = "a secret of the tests";
/** A public address that a test may give a server. Nothing is ever sent there. */
export const PUBLIC_URL = "https://lineage.example";

export interface Account {
  name: string;
  groups: string[];
}

const LOGIN_PAGE = `<!doctype html><title>The company's login</title>
  <form method="post"><label>Login <input name="login"></label><button>Continue</button></form>`;

export class Provider {
  url = "";
  /** By login. A test may change them between sign-ins. */
  readonly accounts: Record<string, Account>;
  /** How long a new code lasts. */
  codeSeconds = 60;
  /** While it is, every connection is dropped. */
  isDown = false;
  /** Edits each reply of the token endpoint. */
  alterTokens?: (tokens: Json) => void;

  private constructor(accounts: Record<string, Account>) {
    this.accounts = accounts;
  }

  /** With `claimsInToken` false, names and groups are only at the UserInfo endpoint, as the specification has it. */
  static async start(accounts: Record<string, Account>, { claimsInToken = false } = {}): Promise<Provider> {
    const self = new Provider(accounts);
    const server = createServer();
    self.url = await listen(server);
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    // A native client may come back on any port of loopback.
    const redirect_uris = ["http://127.0.0.1/auth/callback", "http://127.0.0.1/decisions/auth/callback", `${PUBLIC_URL}/auth/callback`, `${PUBLIC_URL}/decisions/auth/callback`];
    const oidc = new OidcProvider(self.url, {
      clients: [{ client_id: CLIENT, client_secret: SECRET, application_type: "native", redirect_uris }],
      jwks: { keys: [{ ...key, kid: "first" }] },
      cookies: { keys: [SECRET] },
      claims: { openid: ["sub"], profile: ["name"], email: ["email"], groups: ["groups"] },
      conformIdTokenClaims: !claimsInToken,
      pkce: { required: () => true },
      clockTolerance: 0,
      features: { devInteractions: { enabled: false } },
      ttl: { AuthorizationCode: () => self.codeSeconds, AccessToken: 600, IdToken: 600, Grant: 600, Interaction: 600, Session: 600 },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@staff.example`, ...accounts[sub] }) }),
    });
    oidc.use(async (context, next) => {
      await next();
      if (context.path === "/token") self.alterTokens?.(context.body);
    });
    const serve = oidc.callback();
    server.on("request", (request, response) => {
      if (self.isDown) request.socket.destroy();
      else if (request.url?.startsWith("/interaction/")) void logIn(oidc, request, response);
      else void serve(request, response);
    });
    return self;
  }

  /** Serves `site` with this provider. `flags` map its groups, such as `--oidc-group`, `team=loans:reviewer`. */
  serve(site: Site, ...flags: string[]): Promise<Server> {
    site.env.LINEAGE_OIDC_SECRET = SECRET;
    return site.serve("--oidc-issuer", this.url, "--oidc-client-id", CLIENT, ...flags);
  }

  /** Goes as far as the provider's answer, which the test then brings back to a server, or spoils. */
  async authorise(server: Server, login: string, query = ""): Promise<Callback> {
    const started = await server.send(`/auth/sign-in${query}`, undefined, { redirect: "manual" });
    assert.equal(started.status, 303, started.text);
    const jar = new Map<string, string>();
    let url = new URL(started.headers.get("location")!);
    while (url.origin === this.url) {
      const body = url.pathname.startsWith("/interaction/") ? new URLSearchParams({ login }) : undefined;
      const headers = { Cookie: [...jar.values()].join("; ") };
      const reply = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
      for (const pair of pairsOf(reply.headers)) jar.set(pair.split("=")[0], pair);
      url = new URL(reply.headers.get("location") ?? assert.fail(await reply.text()), url);
    }
    return { answer: url.searchParams, cookie: pairsOf(started.headers).join("; ") };
  }

  /** Signs in with bare requests. */
  async session(server: Server, login: string): Promise<Session> {
    const finished = await comeBack(server, await this.authorise(server, login));
    assert.equal(finished.status, 303, finished.text + server.log);
    return new Session(server, pairsOf(finished.headers).join("; "));
  }

  /** Opens `url`, a page that needs a token, and signs in from it. The browser is then back at that page. */
  async signIn(page: Page, url: string, login: string): Promise<void> {
    await page.goto(url);
    // On a page that a customer's link may lead to, the way in for staff is folded away.
    const [button, folded] = [page.locator("[data-sign-in]"), page.getByText("Sign in as staff")];
    await button.or(folded).first().waitFor();
    if (await folded.isVisible()) await folded.click();
    await button.click();
    await page.getByLabel("Login").fill(login);
    await page.getByRole("button", { name: "Continue" }).click();
    await page.locator(".who").getByText(this.accounts[login].name).waitFor();
  }
}

/** The provider's own login page. It asks for no password, and an empty login cancels. */
async function logIn(oidc: OidcProvider, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method !== "POST") return void response.writeHead(200, { "Content-Type": "text/html" }).end(LOGIN_PAGE);
  const accountId = new URLSearchParams(await text(request)).get("login");
  if (!accountId) return oidc.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await oidc.interactionDetails(request, response);
  const grant = new oidc.Grant({ accountId, clientId: CLIENT });
  grant.addOIDCScope(String(params.scope));
  await oidc.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

/** The `name=value` of each cookie that a reply sets, and does not remove. */
export function pairsOf(headers: Headers): string[] {
  return headers.getSetCookie().map((cookie) => cookie.split(";")[0]).filter((pair) => !pair.endsWith("="));
}

/** What a browser holds when the provider sends it back. */
export interface Callback {
  answer: URLSearchParams;
  cookie: string;
}

export function comeBack(server: Server, { answer, cookie }: Callback): Promise<Answer> {
  return server.send(`/auth/callback?${answer}`, undefined, { redirect: "manual", headers: { Cookie: cookie } });
}

/** Requests as a signed-in page makes them. */
export class Session {
  readonly server: Server;
  readonly cookie: string;

  constructor(server: Server, cookie: string) {
    this.server = server;
    this.cookie = cookie;
  }

  get(path: string): Promise<Answer> {
    return this.server.send(path, undefined, { headers: { Cookie: this.cookie, "Sec-Fetch-Site": "same-origin" } });
  }

  post(path: string, body: Json = {}): Promise<Answer> {
    const headers = { Cookie: this.cookie, "Sec-Fetch-Site": "same-origin" };
    return this.server.send(path, undefined, { method: "POST", body: JSON.stringify(body), headers });
  }

  /** Their pseudonym; undefined once the session has ended. */
  async user(): Promise<string | undefined> {
    return (await this.get("/api/session")).json.account?.user;
  }
}
