// Both stories through the binary, against their expected answers.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { assertCovers } from "../harness/covers.ts";
import { expectedOf, type Server, Site } from "../harness/lineage.ts";

for (const story of ["deals", "invest"] as const) {
  describe(story, () => {
    const expected = expectedOf(story);
    let site: Site, server: Server, auditor: string;
    const ask = (query: string, token = auditor) => server.get(`/api/document/${story}/decisions?${query}`, token);
    const decision = async (id: string) => (await ask(`effectId=${id}`)).json.lineage[0];

    before(async () => {
      site = new Site().tell(story);
      auditor = site.token(story, "auditor", "audrey");
      server = await site.serve();
    });

    test("verdicts, cascades, recourse and failed conditions", async () => {
      const all = (await ask("")).json.lineage;
      assertCovers(Object.fromEntries(all.map((item) => [item.effectId, item])), expected.decisions);
      for (const [id, verdict] of Object.entries(expected.decisions)) assertCovers(await decision(id), verdict);
      for (const [section, key] of [["cascades", "cascade"], ["recourse", "recourse"], ["failedConditions", "failedCondition"]]) {
        for (const [id, value] of Object.entries(expected[section])) assertCovers((await decision(id))[key], value);
      }
    });

    test("state, from the folder and from the server", async () => {
      assert.deepEqual(JSON.parse(site.ok("state", "--domain", story)), expected.state);
      assert.deepEqual(JSON.parse(site.ok("--addr", server.url, "state", "--domain", story, "--token", auditor)), expected.state);
      assert.deepEqual((await server.get(`/api/agent/${story}/world`, auditor)).json, expected.state);
    });

    test("lineages, whole and in pages", async () => {
      for (const { entity, id, effectIds } of expected.lineages) {
        const paged = [];
        for (let after = ""; after !== null; ) {
          const page = (await ask(`entity=${entity}&id=${id}&limit=4&after=${after}`)).json;
          paged.push(...page.lineage.map((item) => item.effectId));
          after = page.next;
        }
        assert.deepEqual(paged, effectIds);
      }
    });

    test("views, by a token and by an auditor who names the reader", async () => {
      for (const { role, user, entity, id, sees, currentState } of expected.views) {
        const own = await ask(`entity=${entity}&id=${id}`, site.token(story, role, user));
        assert.equal(own.status, sees ? 200 : 404);
        if (sees) assert.deepEqual(own.json.currentState, currentState);
        assert.equal((await ask(`entity=${entity}&id=${id}&as=${role}&viewer=${user}`)).text, own.text);
      }
    });

    test("a listing holds exactly the decisions that can be opened", async () => {
      for (const { role, user } of expected.views) {
        const opened = [];
        for (const id of Object.keys(expected.decisions)) {
          if ((await ask(`effectId=${id}&as=${role}&viewer=${user}`)).status === 200) opened.push(id);
        }
        assert.deepEqual((await ask(`as=${role}&viewer=${user}`)).json.lineage.map((item) => item.effectId), opened);
      }
    });

    test("what-ifs", async () => {
      for (const { entity, id, withoutEffect, mode, ...answer } of expected.whatIfs) {
        const without = withoutEffect.map((effect) => `&withoutEffect=${effect}`).join("");
        assertCovers((await ask(`entity=${entity}&id=${id}&mode=${mode}${without}`)).json.counterfactual, answer);
      }
    });
  });
}
