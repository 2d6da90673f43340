// PDFs in the scripts that our own fonts lack, and their tags. Needs Poppler, and the fonts of `need_fonts`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { BINARY, Site } from "../harness/lineage.ts";
import { pdftotext } from "../harness/pdf.ts";

const LOMA_OBLIQUE = "/usr/share/fonts/opentype/tlwg/Loma-Oblique.otf";
const site = new Site().addDomain("{domain: app, open: true, roles: {clerk: {records: true, audits: true}}}");
const server = await site.serve();
const clerk = site.token("app", "clerk", "cleo");

let cases = 0;
async function record(...texts: string[]): Promise<string> {
  const id = `case${cases++}`;
  const body = { intent: "screen", status: "rejected", subject: { entity: "Case", id }, reasons: texts.map((text) => ({ name: "odd", text })) };
  const answer = await server.post("/api/agent/app/record", clerk, body);
  assert.equal(answer.status, 200, answer.text);
  return id;
}

async function pdfOf(id: string, more = "profile=gdpr-22"): Promise<Uint8Array> {
  return (await server.get(`/api/document/app/decisions?entity=Case&id=${id}&format=pdf&${more}`, clerk)).bytes;
}

const poppler = (program: string, pdf: Uint8Array, ...options: string[]) => execFileSync(program, [...options, site.write("file.pdf", pdf)], { encoding: "utf8" });
const linesIn = (pdf: Uint8Array, script: RegExp) => pdftotext(pdf, "-raw").split("\n").filter((line) => script.test(line)).map((line) => line.replace(/[•\s]/g, ""));

test("Chinese, Japanese, Korean, Hindi and Thai are printed, and can be copied", async () => {
  const texts = ["您的收入不足。", "山田さんの申請はシステムが却下しました。", "소득이 부족합니다.", "आपकी क्रेडिट स्थिति पर्याप्त नहीं है।", "รายได้ของคุณไม่เพียงพอที่จะกู้น้ำ"];
  const pdf = await pdfOf(await record(...texts));
  const read = pdftotext(pdf, "-raw").replace(/\s/g, "");
  for (const text of texts) assert.ok(read.includes(text.replace(/\s/g, "")), `${text} in ${read}`);
  assert.doesNotMatch(read, /U\+|Unicodenumber/);
  const fonts = poppler("pdffonts", pdf).trim().split("\n").slice(2);
  assert.ok(fonts.length >= 5 && fonts.every((line) => / yes yes yes /.test(line)), fonts.join("\n"));
  assert.ok(pdf.length < 200_000, "only the glyphs that are used are embedded");
});

test("Hindi is shaped: a conjunct is narrower than its letters", async () => {
  const pdf = await pdfOf(await record("क्ष", "कष"));
  const words = [...pdftotext(pdf, "-bbox").matchAll(/xMin="([\d.]+)" yMin="[^"]*" xMax="([\d.]+)"[^>]*>(क्ष|कष)</g)];
  const [joined, apart] = words.map(([, left, right]) => Number(right) - Number(left));
  assert.ok(joined < 0.8 * apart, `${joined} and ${apart}`);
});

test("Thai breaks between words, and no Japanese line starts with a stop", async () => {
  const words = ["โรงพยาบาล", "หนี้สิน", "ประเทศ", "ธนาคาร", "กฎหมาย", "เอกสาร"];
  const pdf = await pdfOf(await record(words.join("").repeat(25), "はい。".repeat(150), `あ${"はい。".repeat(150)}`));
  const thai = linesIn(pdf, /\p{Script=Thai}/u);
  assert.ok(thai.length > 5);
  for (const line of thai) assert.match(line, /^(โรง|พยาบาล|หนี้|สิน|ประเทศ|ธนาคาร|กฎหมาย|เอกสาร)+$/);
  const japanese = linesIn(pdf, /[はい。]/);
  assert.ok(japanese.length > 10);
  for (const line of japanese) assert.doesNotMatch(line, /^。/);
});

test("a font that the operator names comes before the machine's, and a wrong one is refused", async () => {
  const verb = ["decisions", "--domain", "app", "--entity", "Case", "--id", await record("ภาษาไทย"), "--format", "pdf"];
  const fontsWith = (...flags: string[]) => poppler("pdffonts", execFileSync(BINARY, [...verb, ...flags], { env: site.env }));
  assert.match(fontsWith("--font", LOMA_OBLIQUE), /Loma-Oblique/);
  assert.doesNotMatch(fontsWith(), /Oblique/);
  for (const [path, message] of [[site.write("font.ttf", "text"), /font\.ttf: it holds no TrueType/], ["absent.ttf", /absent\.ttf: No such file/]] as const) {
    const { status, stderr } = site.run(...verb, "--font", path);
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test("a PDF is tagged, with its title, its language and its text in reading order", async () => {
  const id = await record("Erster Grund.", "Zweiter Grund.");
  const pdf = await pdfOf(id, "profile=gdpr-22&lang=de");
  assert.match(poppler("pdfinfo", pdf), /Title: +Auskunft über automatisierte Entscheidungen.*Tagged: +yes/s);
  assert.match(poppler("pdfinfo", pdf, "-meta"), /<dc:language>.*>de</s);
  const structure = poppler("pdfinfo", pdf, "-struct-text");
  assert.match(structure, /H1.*"Auskunft über.*H2.*Abgelehnt.*H3.*\bL\b.*LI.*Lbl.*LBody.*"Erster Grund\.".*LI.*"Zweiter Grund\.".*Table.*TR.*TH.*"Bereich".*TD.*"app"/s);
  assert.match(pdftotext(pdf), /Seite 1 von/);
  assert.doesNotMatch(structure, /Seite 1 von/);
  assert.match(poppler("pdfinfo", await pdfOf(id, "profile=controls"), "-struct-text"), /TH.*Scope \/Column.*"Id"/s);
});
