// The app: the bodies, as sent, of all that a new Chromium fetches to show a row, fonts included and records left out.
// The widget: its script, bindings and Wasm, asked for with the encodings that Chromium accepts.

import assert from "node:assert/strict";
import { accountOf, history, Log } from "./logs.ts";
import { AS_CHROMIUM, bytesOf, send, shown, target } from "./measure.ts";
import { inChromium, visit } from "./tab.ts";

const WIDGET = ["/widget.js", "/wasm/widget.js", "/wasm/widget_bg.wasm"];
const FETCHED = `document.fonts.ready.then(() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
  .map(({ name, encodedBodySize }) => [new URL(name).pathname, encodedBodySize]))`;

function report(what: string, files: [string, number][], bound: number): void {
  console.log(files.map(([path, bytes]) => `${path} ${shown(bytes / 1000)}`).join(", "));
  target(what, files.reduce((sum, [, bytes]) => sum + bytes, 0) / 1000, "at most", bound, "KB");
}

export async function firstLoad(): Promise<void> {
  const log = new Log(history(1, 10));
  await log.serving(async ({ url }) => {
    await inChromium(async (page) => {
      await visit(page, `${url}/d/invest/Account/${accountOf(0)}`, log.auditor, log.key, "verdict");
      // The network never falls idle, since the page listens for new decisions.
      await page.waitForTimeout(1_000);
      const files = await page.evaluate<[string, number][]>(FETCHED);
      report("the app's first load", [...new Map(files)].filter(([path]) => !path.startsWith("/api/")), 500);
    });
    const weigh = async (path: string): Promise<[string, number]> => {
      const reply = await send(url + path, "", AS_CHROMIUM);
      assert.doesNotMatch(reply.headers["content-type"] ?? "", /html/, `${path} is not served`);
      return [path, await bytesOf(reply)];
    };
    report("the widget", await Promise.all(WIDGET.map(weigh)), 250);
  });
}
