// Both stories in Chromium, against their expected answers, with the `decisions` routes blocked.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import type { Page } from "playwright-core";
import { attributes, flipsOf, follow, requestsOf, stateIn, treeIn, visit } from "../harness/app.ts";
import { usePages, verdictOf } from "../harness/browser.ts";
import { assertCovers } from "../harness/covers.ts";
import { expectedOf, type Json, type Server, Site } from "../harness/lineage.ts";

const open = usePages();
const euros = (amount: number): string => amount.toLocaleString("en-GB", { style: "currency", currency: "EUR" });
const shape = ({ effectId, cascade }: Json): Json => ({ effectId, cascade: cascade.map(shape) });

for (const story of ["deals", "invest"] as const) {
  describe(story, () => {
    const expected = expectedOf(story);
    let site: Site, server: Server, auditor: Page;
    const row = ({ entity, id }: Json): string => `/d/${story}/${entity}/${id}`;

    /** A tab that is signed in, and at Home. */
    async function signedIn(role: string, user: string): Promise<Page> {
      const page = await open();
      await page.context().route(/\/decisions/, (route) => route.abort());
      await visit(page, `${server.url}/#token=${site.token(story, role, user)}`);
      return page;
    }

    /** By way of a page with no verdict, so that the last one's is not read again. */
    async function goTo(page: Page, href: string): Promise<string | null> {
      await follow(page, "/d/");
      await page.getByRole("heading", { name: "No such page" }).waitFor();
      await follow(page, href);
      return verdictOf(page);
    }

    before(async () => {
      site = new Site().tell(story);
      server = await site.serve();
      auditor = await signedIn("auditor", "audrey");
    });

    test("every row and decision that a role sees checks out, and nothing else shows", async () => {
      const readers = new Map<string, string>(expected.views.toReversed().map(({ role, user }: Json) => [role, user]));
      for (const [role, user] of [...readers, ["auditor", "audrey"]]) {
        const [page, token] = [await signedIn(role, user), site.token(story, role, user)];
        const asks = [
          ...expected.lineages.map((it: Json) => [row(it), `entity=${it.entity}&id=${it.id}`]),
          ...Object.keys(expected.decisions).map((id) => [`/e/${story}/${id}`, `effectId=${id}`]),
        ];
        for (const [href, query] of asks) {
          const { status, json } = await server.get(`/api/document/${story}/decisions?${query}`, token);
          assert.equal(await goTo(page, href), status === 200 ? "verified" : "unchecked", `${role} at ${href}`);
          const sent = status === 200 ? json.lineage.map((item: Json) => item.effectId) : [];
          assert.deepEqual((await attributes(page, "[data-effect]", "data-effect")).toReversed(), sent);
        }
        await page.close();
      }
    });

    test("lineages, verdicts and states", async () => {
      for (const lineage of expected.lineages) {
        await goTo(auditor, row(lineage));
        const effects = lineage.effectIds.toReversed();
        assert.deepEqual(await attributes(auditor, "[data-effect]", "data-effect"), effects);
        assert.deepEqual(await attributes(auditor, "[data-effect]", "data-status"), effects.map((id: string) => expected.decisions[id].status));
        assert.deepEqual(await stateIn(auditor, ".current", lineage.id), expected.state[lineage.entity][lineage.id] ?? null);
      }
    });

    test("views, by each reader's token", async () => {
      for (const view of expected.views) {
        const page = await signedIn(view.role, view.user);
        assert.equal(await goTo(page, row(view)), view.sees ? "verified" : "unchecked");
        if (view.sees) assert.deepEqual(await stateIn(page, ".current", view.id), view.currentState);
        await page.close();
      }
    });

    test("an auditor switches to each view with no request", async () => {
      for (const view of expected.views) {
        await goTo(auditor, row(view));
        await auditor.locator("[aria-busy=false]").waitFor();
        const requests = requestsOf(auditor);
        await auditor.getByLabel("View as").selectOption(view.role);
        await auditor.locator("[data-view]").waitFor();
        if (view.sees) {
          await auditor.getByLabel("User", { exact: true }).selectOption(view.user);
          await auditor.getByText(`what ${view.user} sees as ${view.role}`).waitFor();
          assert.deepEqual(await stateIn(auditor, ".current", view.id), view.currentState);
          assert.deepEqual(requests, []);
        } else {
          await follow(auditor, `${row(view)}?view=${view.role}&user=${view.user}`);
          await auditor.getByText(`${view.user} would not see this`).waitFor();
          assert.equal(await auditor.locator("[data-effect], [data-state]").count(), 0);
        }
      }
    });

    test("what-ifs: a replay in the worker, a refold with no request", async () => {
      for (const { entity, id, withoutEffect, mode, ...answer } of expected.whatIfs) {
        await goTo(auditor, row({ entity, id }));
        await auditor.locator("[aria-busy=false]").waitFor();
        const requests = requestsOf(auditor);
        const without = withoutEffect.map((effect: string) => `without=${effect}`).join("&");
        await follow(auditor, `${row({ entity, id })}?${without}&mode=${mode}`);
        await auditor.locator(`[data-answer=${mode}]`).waitFor();
        const [state, flipped] = [await stateIn(auditor, "[data-world=other]", id), await flipsOf(auditor)];
        assert.deepEqual({ state, flipped, masked: (await auditor.locator("[data-masked]").count()) > 0 }, answer);
        const isOwn = withoutEffect.every((effect: string) =>
          expected.lineages.some((it: Json) => it.id === id && it.effectIds.includes(effect)),
        );
        if (mode === "replay") assert.ok(requests.some((url) => url.endsWith("/worker.js")));
        else if (isOwn) assert.deepEqual(requests, []);
      }
    });

    test("recourse, contributors and cascades", async () => {
      for (const [id, { changes }] of Object.entries<Json>(expected.recourse)) {
        await goTo(auditor, `/e/${story}/${id}`);
        assert.ok((await auditor.locator(".recourse").innerText()).includes(euros(changes[0].value)), id);
      }
      for (const [id, checks] of Object.entries<Json>(expected.contributors)) {
        await goTo(auditor, `/e/${story}/${id}`);
        await auditor.getByText("Checks, changes and proof").click();
        await auditor.locator("[data-check]").first().waitFor();
        const counted = Object.values<Json>(checks).flat().map((it) => it.id);
        assert.deepEqual(await auditor.locator(".limit .contributors a").allInnerTexts(), counted);
      }
      for (const [id, cascade] of Object.entries<Json>(expected.cascades)) {
        await goTo(auditor, `/e/${story}/${id}`);
        assertCovers(await treeIn(auditor, ".cascade"), [{ cascade: cascade.map(shape) }]);
      }
    });
  });
}
