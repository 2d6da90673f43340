// The operator's name, logo, colour and contact: the verb, the route and the documents.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ROOT, Site } from "../harness/lineage.ts";
import { pdftotext } from "../harness/pdf.ts";

const LOGO = `${ROOT}/public/demo/loans.png`;
const NOBODY = { name: null, contact: null, logo: null, accent: null };
const site = new Site().tell("deals", "invest");
const customer = site.token("deals", "customer", "user_x");
const server = await site.serve();
const brand = async (domain: string, token?: string) => (await server.get(`/api/brand/${domain}`, token)).json;

test("the controller is told only to someone who has, or had, a token for the domain", async () => {
  const revoked = site.token("deals", "customer", "user_y");
  site.ok("token", "revoke", revoked);
  for (const token of [customer, revoked]) assert.equal((await brand("deals", token)).contact, "decisions@market.example");
  for (const token of [undefined, "0".repeat(64), "cut"]) assert.deepEqual(await brand("deals", token), NOBODY);
  for (const domain of ["invest", "nowhere"]) assert.deepEqual(await brand(domain, customer), NOBODY);
});

test("a running server takes up a brand, for pages and for documents", async () => {
  site.ok("brand", "set", "--name", "Smith & <Sons>", "--accent", "#ffd400");
  assert.match(site.ok("brand", "set", "--logo", LOGO), /Smith & <Sons>[^]*#ffd400; as text #[^]*image\/png/);
  const { name, logo, accent } = await brand("deals");
  assert.deepEqual([name, accent.given, accent.dark.text], ["Smith & <Sons>", "#ffd400", "#ffd400"]);
  assert.notEqual(accent.light.text, "#ffd400");
  const image = await server.get(logo);
  assert.deepEqual([image.bytes, image.headers.get("content-type"), image.headers.get("x-content-type-options")], [readFileSync(LOGO), "image/png", "nosniff"]);

  const document = (format: string) => server.get(`/api/document/deals/decisions?effectId=e29&format=${format}`, customer);
  assert.match((await document("html")).text, /border-color:#ffd400.*data:image\/png;base64.*Smith &amp; &lt;Sons&gt;.*decisions@market\.example/s);
  const pdf = site.write("copy.pdf", (await document("pdf")).bytes);
  assert.match(pdftotext(readFileSync(pdf)), /^Smith & <Sons>\s+decisions@market\.example/);
  assert.match(execFileSync("pdfimages", ["-list", pdf], { encoding: "utf8" }), /1 +0 image +96 +96/);
  assert.match(readFileSync(pdf, "latin1"), /\/S ?\/Figure.*?\/Alt ?\(Logo of Smith & <Sons>\)/s);
  const corner = execFileSync("pdftoppm", ["-r", "72", "-l", "1", "-W", "1", "-H", "1", pdf]);
  assert.equal(corner.subarray(-3).toString("hex"), "ffd400");
});

test("a domain's own brand takes nothing from the general one", async () => {
  site.ok("brand", "set", "--domain", "invest", "--name", "Broker");
  assert.deepEqual(await brand("invest"), { ...NOBODY, name: "Broker" });
  site.ok("brand", "clear", "--domain", "invest");
  assert.equal((await brand("invest")).name, "Smith & <Sons>");
});

test("what cannot be used is named, and changes nothing", async () => {
  const [before, png] = [await brand("deals"), readFileSync(LOGO)];
  const refusals: [string[], RegExp][] = [
    [["--logo", site.write("svg.png", '<?xml version="1.0"?><svg onload="alert(1)"/>')], /svg\.png.*SVG can hold scripts.*PNG/],
    [["--logo", site.write("page.png", "<html>")], /must be a PNG or a JPEG/],
    [["--logo", site.write("cut.png", png.subarray(0, png.length >> 1))], /cut\.png.*damaged/],
    [["--logo", site.write("cut.jpg", Buffer.from([0xff, 0xd8, 0xff, 0xe0]))], /damaged/],
    [["--logo", site.write("big.png", Buffer.concat([png, Buffer.alloc(200_000)]))], /the limit is 100/],
    [["--accent", "red;display:none"], /six hex digits/],
    [["--name", "Two\nlines"], /one line/],
    [["--domain", "dealz", "--name", "Typo"], /no domain "dealz"/],
    [[], /at least one/],
  ];
  for (const [flags, message] of refusals) {
    const { status, stderr } = site.run("brand", "set", ...flags);
    assert.match(stderr, message);
    assert.equal(status, 1, stderr);
  }
  assert.deepEqual(await brand("deals"), before);
});
