// A whole case as a team works it: a customer appeals, two reviewers sign in, and the operator's systems hear each step.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { visit } from "../harness/app.ts";
import { usePages } from "../harness/browser.ts";
import { Lender } from "../harness/lender.ts";
import type { Json } from "../harness/lineage.ts";
import { Provider } from "../harness/provider.ts";
import { Receiver } from "../harness/receiver.ts";

const newPage = usePages();
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

test("two people sign in and carry a case from its appeal to a corrected approval, and the webhook hears each step", async () => {
  const lender = new Lender("secondReviewer: true");
  const provider = await Provider.start({ rita: { name: "Rita Vance", groups: ["credit"] }, rolf: { name: "Rolf Åberg", groups: ["credit"] } });
  const receiver = await Receiver.start();
  receiver.secret = JSON.parse(lender.site.ok("webhook", "add", receiver.url, "--domain", "lender", "--json")).secret;
  const server = (lender.server = await provider.serve(lender.site, "--oidc-group", "credit=lender:reviewer", "--private-webhooks"));

  const { effectId, status } = (await lender.post("ann", "exec/apply", { params: { account: "acc-ann", amount: 4321, score: 555 } })).json;
  assert.equal(status, "rejected");
  const { url } = await lender.does("al", "links", { role: "customer", user: "ann", effectId });
  const ann = await newPage();
  assert.equal(await visit(ann, url), "verified");
  await press(ann, "Ask a person to review this");
  await ann.locator("textarea").fill("My score is out of date.");
  await press(ann, "Send for review");
  await ann.locator("[data-review=open]").waitFor();

  const rita = await newPage();
  await provider.signIn(rita, `${server.url}/reviews`, "rita");
  await rita.locator(`a[href^="/e/lender/${effectId}"]`).first().click();
  await press(rita, "Claim this case");
  await rita.getByText("You have this case.").waitFor();
  await rita.locator("[data-tool=message] > summary").click();
  await rita.getByLabel("Your message").fill("What is it now?");
  await press(rita, "Send the message");
  await ann.getByText("What is it now?").waitFor();
  await rita.locator(".case").getByText("What is it now?").waitFor();

  await rita.locator("[data-tool=correct] > summary").click();
  await rita.getByLabel("credit score").fill("688");
  await rita.getByLabel("Why you correct it").fill("The bureau confirms the new score.");
  await press(rita, "Preview the correction");
  await press(rita, "Yes, pass it on");
  await rita.locator(".case").getByText("The bureau confirms the new score.").waitFor();

  const rolf = await newPage();
  await provider.signIn(rolf, `${server.url}/e/lender/${effectId}`, "rolf");
  await rolf.locator(".case").getByText("Rita Vance").first().waitFor();
  await rolf.getByLabel("Your reason").fill("I checked the bureau's letter.");
  await press(rolf, "Confirm the request");
  await press(rolf, "Yes, confirm it");
  await rolf.locator("[data-review=settled]").waitFor();

  await ann.locator("[data-review=settled]").waitFor();
  assert.equal(await visit(ann, url), "verified");
  assert.doesNotMatch(await ann.content(), /user~|Rita|Rolf/);
  const { review } = await lender.item("audrey", effectId);
  assert.deepEqual([review.decision.status, review.decision.params.score], ["confirmed", 688]);

  const events = await receiver.heard(7);
  const steps = ["decision", "appeal", "assignment", "message", "correction", "review", "decision"];
  assert.deepEqual(events.map(({ type }) => type), steps.map((step) => `${step}.logged`));
  assert.deepEqual(events.map(({ data }) => (data.decision ?? data).effectId), steps.map(() => effectId));
  assert.equal(events.at(-1).data.effectId, review.decision.effectId);
  assert.doesNotMatch(JSON.stringify(events), /ann|user~|score|bureau/i);

  const { reads } = (await lender.get("audrey", "reads?person=ann")).json;
  const readers = new Set(reads.filter(({ by }: Json) => by.role === "reviewer").map(({ by }: Json) => by.user));
  assert.deepEqual(readers, new Set(JSON.parse(lender.site.ok("user", "list", "--json")).map(({ user }: Json) => user)));
  lender.assertSound();
  lender.site.ok("reads", "verify", "--domain", "lender", "--key", lender.site.key());
});
