// The routes under `--public-url`'s path. browser/path.test.ts has the pages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ROOT, Site } from "../harness/lineage.ts";
import { pairsOf, Provider, PUBLIC_URL } from "../harness/provider.ts";
import { Stream } from "../harness/stream.ts";

const site = new Site().tell("deals");
site.ok("brand", "set", "--name", "Shop", "--logo", `${ROOT}public/demo/deals.png`);
const auditor = site.token("deals", "auditor", "audrey");

for (const path of ["/decisions", "/a/b", "/api", "/audit", "/d%C3%A9cisions"]) {
  test(`under ${path}, routes, files and streams answer with the path and without it`, async (t) => {
    const server = await site.serve("--public-url", `${PUBLIC_URL}${decodeURI(path)}/`);
    for (const start of [path, ""]) {
      assert.equal((await server.get(`${start}/api/agent/deals/decisions?limit=2`, auditor)).json.lineage.length, 2);
      assert.deepEqual((await server.get(`${start}/api/openapi.json`)).json.servers, [{ url: path }]);
      assert.equal((await server.get(`${start}/healthz`)).status, 200);
      const page = await server.get(`${start}/e/deals/e7`);
      const addresses = [...`${page.text} ${page.headers.get("link")}`.matchAll(/(?:(?:src|href)="|<)(\/[^">]*\.\w+)/g)].map((match) => match[1]);
      assert.ok(addresses.length > 8 && addresses.every((address) => address.startsWith(`${path}/`)), String(addresses));
      assert.equal((await server.get(`${start}/boot.js`)).status, 200);
      const stream = await Stream.open(`${server.url}${start}/api/document/deals/decisions/stream?after=0`, auditor);
      t.after(() => stream.close());
      assert.ok((await stream.take(1))[0].effectId);
    }
    const { logo } = (await server.get("/api/brand/deals")).json;
    assert.ok(logo.startsWith(`${path}/api/brand/`) && (await server.get(logo)).status === 200, logo);
    assert.match((await server.get(path)).text, /lineage-base/);
    assert.equal((await server.get(`${path}x/healthz`)).status, 404);
    assert.match(site.ok("verify", server.url + path, "--token", auditor, "--key", site.key()), /verified/i);
    await server.stop();
  });
}

test("a sign-in's cookies and redirects keep to the path", async () => {
  const provider = await Provider.start({ sam: { name: "Sam", groups: ["help"] } });
  const server = await provider.serve(site, "--oidc-group", "help=deals:support", "--public-url", `${PUBLIC_URL}/decisions`);
  const { answer, cookie } = await provider.authorise(server, "sam", "?next=/reviews");
  const back = await server.send(`/decisions/auth/callback?${answer}`, undefined, { redirect: "manual", headers: { Cookie: cookie } });
  assert.equal(back.headers.get("location"), `${PUBLIC_URL}/decisions/reviews`);
  assert.equal(back.headers.getSetCookie().length, 3);
  for (const set of back.headers.getSetCookie()) assert.match(set, /^__Secure-lineage-.*; Path=\/decisions;.*; Secure/);

  const signOut = (Origin: string) => server.send("/decisions/auth/sign-out", undefined, { method: "POST", headers: { Origin, Cookie: pairsOf(back.headers).join("; ") } });
  assert.deepEqual([(await signOut("https://other.example")).status, (await signOut(PUBLIC_URL)).status], [403, 204]);
  const failed = (await server.get("/decisions/auth/callback?state=none")).text;
  assert.match(failed, /href="\/decisions\/styles\/base.css".*href="\/decisions\/auth\/sign-in\?next=%2F"/s);
});
