// Makes the vectors: node --import tsx vectors/make.ts
// They are kept as they are, to hold later versions to this format, so it writes only those that are missing.
//
// Each file has `about`, the verifier `key`, the `domain`, the auditor's `bundles` in base64, and `expect`: a verdict, with
// the claim and entry of a failure. A good one also has `state`: its rows, and whether some decisions stand.

import { existsSync, writeFileSync } from "node:fs";
import { type Bundle, commitmentOf, type Item, type Part, partsOf, readBundle, Tag, withhold, writeBundle } from "../harness/bundle.ts";
import type { Json } from "../harness/lineage.ts";
import type { Claim } from "../verifier/outcome.ts";
import { leafOf, ref, Signer } from "./signer.ts";
import { LONG_STATE, long, SHORT_STATE, short } from "./story.ts";

const [signer, stranger] = [new Signer("the operator"), new Signer("someone else")];
const [base, whole] = [await short(), await long()];
const UNCHECKED = { expect: { verdict: "unchecked" } };
const good = (state: Json): Json => ({ expect: { verdict: "verified" }, state });
const fails = (claim: Claim, entry: number | null): Json => ({ expect: { verdict: "failed", claim, entry } });

function save(name: string, about: string, result: Json, bundles: Buffer[]): void {
  const vector = { about, key: signer.key, domain: "jars", ...result, bundles: bundles.map((bytes) => bytes.toString("base64")) };
  const file = new URL(`${name}.json`, import.meta.url);
  if (!existsSync(file)) writeFileSync(file, `${JSON.stringify(vector, null, 2)}\n`);
}

/** The short log, signed after `change`. */
function signed(change: (items: Item[]) => unknown = () => {}, unchained?: number): Bundle {
  const { items } = readBundle(base.bytes).runs[0];
  change(items);
  return signer.bundle(items, unchained);
}

/** The short log, changed after it was signed. */
function sent(change: (bundle: Bundle) => unknown): Buffer[] {
  const bundle = signed();
  change(bundle);
  return [writeBundle(bundle)];
}

/** Changes a record, and makes its envelope commit to its parts again. */
function reseal(item: Item, change: (parts: Part[], envelope: Json) => unknown): void {
  if ("leaf" in item) throw new Error("that entry is a bare leaf");
  const envelope = JSON.parse(item.envelope.toString());
  change(item.parts, envelope);
  item.envelope = Buffer.from(JSON.stringify({ ...envelope, parts: ref(commitmentOf(item.parts)) }));
}

/** The short log, with its last record changed before it was signed. */
const lied = (change: (parts: Part[], envelope: Json) => unknown): Buffer[] => [writeBundle(signed((items) => reseal(items[4], change)))];
const tagged = (parts: Part[], tag: number): Part[] => parts.filter((part) => part.tag === tag);
const laterLeaf = (domain: string): Item => ({ leaf: Buffer.concat([Buffer.of(2, 77), Buffer.alloc(64, 7), Buffer.from(domain)]) });
const honest = signed();
const bytes = writeBundle(honest);
const text = honest.checkpoint.slice(0, honest.checkpoint.indexOf("\n\n") + 1);
/** The value `["a", 2]`, where the jar's last record is entry 3. */
const STALE_LINK = Buffer.of(6, 2, 4, 1, 97, 3, 0, 4);

save("good-as-served", "A foreign leaf, a refusal, a cascade, an undeclared entity and two erasures", { key: whole.key, ...good(LONG_STATE) }, [whole.bytes]);
save("good-two-bundles", "The checkpoint has a second signer, and the later bundle's own is not used", good(SHORT_STATE), [
  writeBundle({ ...honest, checkpoint: stranger.note(text) + honest.checkpoint.slice(text.length + 1), runs: honest.runs.slice(0, 1) }),
  writeBundle({ ...honest, checkpoint: "", runs: honest.runs.slice(1) }),
]);
save("good-later-foreign-leaf", "Another domain's leaf is of a later format", good(SHORT_STATE), [writeBundle(signed((items) => items.push(laterLeaf("other"))))]);

save("step-01-other-key", "Another key signed the checkpoint", fails("logged", null), sent((it) => (it.checkpoint = stranger.note(text))));
save("step-01-altered-size", "The size was changed after signing", fails("logged", null), sent((it) => (it.checkpoint = it.checkpoint.replace("\n5\n", "\n4\n"))));
save("step-01-other-origin", "The key signed for another log", fails("logged", null), sent((it) => (it.checkpoint = signer.note(`x${text}`))));
save("step-02-dropped-run", "The second run was left out", fails("noGaps", 2), sent((it) => it.runs.splice(1, 1)));
save("step-03-short-run", "The second run lacks an item", fails("logged", 2), sent((it) => it.runs[1].items.pop()));
save("step-04-altered-value", "A value was changed", fails("intact", 3), sent((it) => (tagged(partsOf(it, 3), Tag.After)[0].value = Buffer.of(3, 0, 2))));
save("step-04-altered-tag", "A tag was changed to one that is not known", fails("intact", 3), sent((it) => (partsOf(it, 3)[1].tag = 200)));
save("step-04-unknown-type", "A signed value has no known type", fails("intact", 4), lied((parts) => (parts[1].value = Buffer.of(99))));
save("step-04-unreadable-envelope", "An envelope is not JSON", fails("intact", 2), sent((it) => Object.assign(it.runs[1].items[0], { envelope: Buffer.from("{") })));
save("step-04-erased-proposer", "A part is erased that no erasure may take", fails("intact", 3), sent((it) => {
  const [part] = tagged(partsOf(it, 3), Tag.Proposer);
  withhold(part);
  part.erased = true;
}));
save("step-05-altered-envelope", "A refusal was made to read as confirmed", fails("logged", 4), sent((it) => reseal(it.runs[2].items[0], (_, envelope) => (envelope.status = "confirmed"))));
save("step-05-other-proof", "A run has another's proof", fails("logged", 2), sent((it) => (it.runs[1].proof = it.runs[0].proof)));
save("step-05-long-proof", "A proof has a hash too many", fails("logged", 4), sent((it) => it.runs[2].proof.push(Buffer.alloc(32))));
save("step-06-broken-chain", "A signed entry does not name the one before", fails("noGaps", 2), [writeBundle(signed(undefined, 2))]);
save("step-06-no-genesis", "Entry 0 names an entry before it", fails("noGaps", 0), [writeBundle(signed(undefined, 0))]);
save("step-07-hidden-record", "A record came as its leaf", fails("noGaps", 4), sent(({ runs: [, , run] }) => (run.items = [{ leaf: leafOf(run.items[0], 4, run.previous) }])));
save("step-08-withheld-part", "A part was withheld", fails("nothingOwed", 3), sent((it) => withhold(tagged(partsOf(it, 3), Tag.Proposer)[0])));
save("step-09-false-link", "A signed record passes over the one before it", fails("noGaps", 4), lied((parts) => tagged(parts, Tag.Row).forEach((part) => (part.value = STALE_LINK))));
save("step-09-false-second-link", "Two slots hold one row, and the second's link is false", fails("noGaps", 4), lied((parts) => (tagged(parts, Tag.Row)[1].value = STALE_LINK)));
save("step-11-dropped-end", "The last run was left out", fails("noGaps", 4), sent((it) => it.runs.pop()));
save("step-12-unlogged-erasure", "A part is erased, and no erasure names it", fails("nothingOwed", 2), sent((it) => {
  const part = partsOf(it, 2).find(({ tag, name }) => tag === Tag.Param && name === "label") as Part;
  withhold(part);
  part.erased = true;
}));
save("bundle-with-more", "A byte follows the bundle's end", fails("intact", null), [Buffer.concat([bytes, Buffer.of(0)])]);

save("unchecked-not-a-bundle", "A proxy's error page", UNCHECKED, [Buffer.from("<h1>502 Bad Gateway</h1>")]);
save("unchecked-cut-off", "The bundle ends early", UNCHECKED, [bytes.subarray(0, 400)]);
save("unchecked-later-bundle", "A bundle of version 2", UNCHECKED, [Buffer.from("lineage-bundle\n\x02")]);
save("unchecked-later-envelope", "An envelope of version 3", UNCHECKED, lied((_, envelope) => (envelope.v = 3)));
save("unchecked-later-kind", "An envelope of an unknown kind", UNCHECKED, lied((_, envelope) => (envelope.kind = "audit")));
save("unchecked-later-tag", "A signed part has an unknown tag", UNCHECKED, lied((parts) => (parts[1].tag = 200)));
save("unchecked-later-leaf", "This domain's leaf is of a later format", UNCHECKED, [writeBundle(signed((items) => items.push(laterLeaf("jars"))))]);
save("unchecked-no-records", "The log holds only another domain", UNCHECKED, [writeBundle(signed((items) => items.splice(0, 5, items[1])))]);
