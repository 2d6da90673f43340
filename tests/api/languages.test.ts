// An operator's language files, through the verbs, the routes and an export.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { readProject, ROOT, Site } from "../harness/lineage.ts";

const site = new Site().addDomain(`
domain: shop
roles: {buyer: {can: [buy]}}
intents:
  buy:
    params: {amount: {type: number, unit: EUR}}
    conditions:
      - name: small
        check: amount <= 1000
        reason: {en: Too much., es: Demasiado., it: Troppo., pt-PT: Demasiado caro., pt-BR: Caro demais.}
`);
site.importLines("shop", [{ id: "a", at: "2026-04-14T09:00:00Z", user: "bea", role: "buyer", intent: "buy", params: { amount: 12345.5 } }]);
const bea = site.token("shop", "buyer", "bea");
const scratch = dirname(site.write("anchor", ""));

let folders = 0;
function folderOf(files: Record<string, string | Buffer>): string {
  const folder = join(scratch, `languages-${folders++}`);
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

const PORTUGUESE = `number-group = .
number-point = ,
date = { $day }/{ $month }/{ $year }
money = { $sign }{ $symbol } { $number }
outcome = { $status ->
    [rejected] Este pedido não foi aceito.
   *[other] Este pedido foi decidido.
}
`;
const folder = folderOf({ "pt_br.ftl": PORTUGUESE, "en/ours.ftl": "automated = Our rules decided." });
const server = await site.serve("--languages", folder);

async function said(language: string): Promise<string> {
  const { json } = await server.send("/api/document/shop/decisions", bea, { headers: { "Accept-Language": language } });
  return json.lineage[0].explanation.join(" ");
}

test("Accept-Language chooses the sentences and the author's reason", async () => {
  assert.match(await said("es-MX,es;q=0.9,en;q=0.5"), /^Esta solicitud fue denegada\. Demasiado\. .*12\.345,50\s€/);
  assert.match(await said("fr"), /^Cette demande a été refusée\. Too much\./);
  assert.match(await said("it, de;q=0.5"), /^Dieser Antrag wurde abgelehnt\. Troppo\./);
  assert.match(await said("pt-PT"), /^This request was refused\. Demasiado caro\./);
});

test("an operator's language and wording need no rebuild, and fall back message by message", async () => {
  assert.match(await said("pt-BR"), /^Este pedido não foi aceito\. Caro demais\. The amount \(€ 12\.345,50\).* Our rules decided\./);
  assert.match(await said("de"), /Regeln haben dies automatisch entschieden/);
  const html = site.ok("decisions", "--domain", "shop", "--format", "html", "--lang", "pt-BR", "--languages", folder);
  assert.match(html, /<html lang="pt-BR">.*não foi aceito/s);
});

test("a page fetches one small file, with nothing for staff or for print", async () => {
  const [customer, staff] = await Promise.all(["pt-BR", "pt-BR.staff"].map((name) => server.get(`/languages/${name}.js`)));
  assert.match(customer.text, /não foi aceito/);
  assert.doesNotMatch(customer.text, /rulebook-|Regulation B/);
  assert.match(staff.text, /rulebook-/);
  const headers = { "If-None-Match": customer.headers.get("etag") ?? "" };
  assert.equal((await server.send("/languages/pt-BR.js", undefined, { headers })).status, 304);
  assert.equal((await server.get("/languages/xx.js")).status, 404);
});

test("an export holds the operator's languages", () => {
  const exported = join(scratch, "exported");
  site.ok("export", exported, "--app-only", "--languages", folder);
  assert.match(readFileSync(join(exported, "languages/index.js"), "utf8"), /'pt-br', \(\) => import\('\.\/pt-BR\.js'\)/);
  assert.match(readFileSync(join(exported, "languages/pt-BR.js"), "utf8"), /não foi aceito/);
});

test("a file as Windows saves it reads the same", () => {
  const windows = `\uFEFF${PORTUGUESE.replaceAll("\n", "\r\n")}`;
  const [plain, ...others] = [PORTUGUESE, windows, Buffer.from(windows, "utf16le")].map((content) =>
    site.ok("decisions", "--domain", "shop", "--lang", "pt", "--languages", folderOf({ "pt.ftl": content })),
  );
  assert.match(plain, /não foi aceito/);
  assert.deepEqual(others, [plain, plain]);
});

test("a broken folder stops the verb, with the file and the line", () => {
  const cases: [Record<string, string | Buffer>, RegExp][] = [
    [{ "pt/a.ftl": "yes = sim\nno = { $" }, /pt\/a\.ftl:2: this is not Fluent/],
    [{ "pt.ftl": Buffer.from("yes = sim\nno = não", "latin1") }, /pt\.ftl:2: this is not UTF-8/],
    [{ "pt/a.ftl": "yes = sim", "pt/b.ftl": "\nyes = é" }, /b\.ftl:2: `yes` is given twice/],
    [{ "Portuguese.ftl": "yes = sim" }, /`Portuguese` is not a language tag/],
    [{ "pt.ftl.txt": "yes = sim" }, /holds no language/],
  ];
  for (const [files, message] of cases) {
    const { status, stderr } = site.run("serve", "--listen", "127.0.0.1:0", "--languages", folderOf(files));
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test("`language show` gives a whole file, and `language check` names what a file lacks", () => {
  const whole = folderOf({ "it.ftl": site.ok("language", "show", "es") });
  assert.match(site.ok("language", "check", whole), /^it has every message/);
  const { status, stdout, stderr } = site.run("language", "check", folderOf({ "it.ftl": "yes = sì\nunknwn-id = x" }));
  assert.equal(status, 0);
  assert.match(stdout, /^it leaves \d+ in English: .*\bverified\b/);
  assert.match(stderr, /it\.ftl:2: no message is called `unknwn-id`.*it writes numbers or dates as English does/s);
});

test("a translated domain's sentence gives a constant's value without its name", async () => {
  const lender = new Site().addDomain(readProject("examples/loans.yaml"));
  lender.ok("import", "proposals", join(ROOT, "public/demo/loans.proposals.jsonl"), "--domain", "loans");
  const [served, token] = [await lender.serve(), lender.token("loans", "applicant", "lucia")];
  const told = async (lang: string) => (await served.get(`/api/agent/loans/decisions?effectId=lucia-1&lang=${lang}`, token)).json.lineage[0].explanation.join(" ");
  assert.match(await told("en"), /times the max share \(0\.35\), which makes €507\.50/);
  assert.match(await told("de"), /mal 0,35, also 507,50/);
});
