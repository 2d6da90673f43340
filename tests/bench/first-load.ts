// A customer's link to a refusal under edition 2, and the widget on another origin, in a new Chromium that is held to
// 1.6 Mbit/s and 150 ms, with its processor slowed four times. Each is the median of five visits.
// Bytes are all that came over the wire before the checked explanation was in the document, headers and records included.

import { createServer } from "node:http";
import type { Page } from "playwright-core";
import { readProject, readProjectLines, Site } from "../harness/lineage.ts";
import { listen } from "../harness/net.ts";
import { median, shown, target } from "./measure.ts";
import { inChromium } from "./tab.ts";

const PHONE_NETWORK = { offline: false, latency: 150, downloadThroughput: 1_600_000 / 8, uploadThroughput: 750_000 / 8 };
/** The page's clock when the explanation, and then the appeal's button, first show. It looks into the widget too. */
const WATCH = `window.marks = new Promise((done) => {
  let explained;
  const look = setInterval(() => {
    const root = document.querySelector("lineage-view")?.shadowRoot ?? document;
    if (root.querySelector("[data-verdict=verified]")) explained ??= performance.now();
    if (root.querySelector(".asking")?.checkVisibility()) done([explained, performance.now(), clearInterval(look)]);
  }, 10);
})`;

interface Visit {
  explained: number;
  whole: number;
  before: [path: string, bytes: number][];
  bytes: number;
}

async function visit(page: Page, url: string): Promise<Visit> {
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", PHONE_NETWORK);
  await session.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  const paths = new Map<string, string>();
  const finished: { path: string; bytes: number; at: number }[] = [];
  let start: number | undefined;
  session.on("Network.requestWillBeSent", ({ requestId, request, timestamp }) => {
    start ??= timestamp;
    paths.set(requestId, new URL(request.url).pathname);
  });
  session.on("Network.loadingFinished", ({ requestId, encodedDataLength, timestamp }) => {
    finished.push({ path: paths.get(requestId) ?? "", bytes: encodedDataLength, at: 1000 * (timestamp - (start ?? 0)) });
  });
  await page.addInitScript(WATCH);
  await page.goto(url, { waitUntil: "commit" });
  const [explained, whole] = await page.evaluate<number[]>("marks");
  const before = finished.filter(({ at, bytes }) => at < explained && bytes > 0).map(({ path, bytes }): [string, number] => [path, bytes]);
  return { explained, whole, before, bytes: finished.reduce((sum, { bytes }) => sum + bytes, 0) };
}

async function report(what: string, url: string, rounds: number, bound: number): Promise<number> {
  const visits: Visit[] = [];
  while (visits.length < rounds) visits.push(await inChromium((page) => visit(page, url)));
  const [{ before, bytes }] = visits;
  console.log(before.map(([path, size]) => `${path} ${shown(size / 1000)}`).join(", "));
  target(`${what}, before its explanation`, before.reduce((sum, [, size]) => sum + size, 0) / 1000, "at most", bound, "KB");
  console.log(`${what} can take an appeal after ${shown(median(visits.map(({ whole }) => whole)))} ms and ${shown(bytes / 1000)} KB`);
  return median(visits.map(({ explained }) => explained));
}

export async function firstLoad(): Promise<void> {
  const site = new Site().addDomain(readProject("examples/loans.yaml"));
  site.importLines("loans", readProjectLines("public/demo/loans.proposals.jsonl"));
  const token = site.token("loans", "applicant", "lucia");
  let widget = "";
  const host = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(widget));
  const origin = await listen(host);
  const server = await site.serve("--allow-origin", origin);
  widget = `<script src="${server.url}/widget.js"></script><lineage-view domain="loans" effect="lucia-1" token="${token}"></lineage-view>`;
  try {
    const link = await server.post("/api/agent/loans/links", token, { role: "applicant", user: "lucia", effectId: "lucia-1" });
    // An unoptimised build is many times the size, and is run only to see that the benchmark works.
    const isTrial = process.env.LINEAGE_BENCH_PROFILE === "wasm-dev";
    if (isTrial) PHONE_NETWORK.downloadThroughput = -1;
    const rounds = isTrial ? 1 : 5;
    target("a link's explanation on a phone", await report("a link", link.json.url, rounds, 330), "at most", 2_500, "ms");
    console.log(`the widget's explanation shows after ${shown(await report("the widget", origin, rounds, 300))} ms`);
  } finally {
    host.close();
    await server.stop();
  }
}
