// The app: the bodies, as sent, of all that a new Chromium fetches to show a row or to open a tool, fonts included and records left out.
// The widget: its script, bindings and Wasm, asked for with the encodings that Chromium accepts.

import assert from "node:assert/strict";
import { accountOf, history, Log } from "./logs.ts";
import { AS_CHROMIUM, bytesOf, send, shown, target } from "./measure.ts";
import { inChromium } from "./tab.ts";

const WIDGET = ["/widget.js", "/wasm/widget.js", "/wasm/widget_bg.wasm"];
const PAGES = { "a row": `/d/invest/Account/${accountOf(0)}`, "the Audit page": "/audit", "the workbench": "/workbench" };
const FETCHED = `document.fonts.ready.then(() => ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type))
  .map(({ name, encodedBodySize }) => [new URL(name).pathname, encodedBodySize]))`;

function report(what: string, files: [string, number][], bound: number): void {
  console.log(files.map(([path, bytes]) => `${path} ${shown(bytes / 1000)}`).join(", "));
  target(what, files.reduce((sum, [, bytes]) => sum + bytes, 0) / 1000, "at most", bound, "KB");
}

export async function firstLoad(): Promise<void> {
  const log = new Log(history(1, 10));
  await log.serving(async ({ url }) => {
    for (const [name, path] of Object.entries(PAGES)) {
      await inChromium(async (page) => {
        await page.goto(`${url}${path}#token=${log.auditor}`);
        await page.locator("#boot").waitFor({ state: "detached" });
        // The network never falls idle, since a page listens for new decisions.
        await page.waitForTimeout(2_000);
        const files = await page.evaluate<[string, number][]>(FETCHED);
        report(`the first load of ${name}`, [...new Map(files)].filter(([fetched]) => !/^\/(api|v1)\//.test(fetched)), 500);
      });
    }
    const weigh = async (path: string): Promise<[string, number]> => {
      const reply = await send(url + path, "", AS_CHROMIUM);
      assert.doesNotMatch(reply.headers["content-type"] ?? "", /html/, `${path} is not served`);
      return [path, await bytesOf(reply)];
    };
    report("the widget", await Promise.all(WIDGET.map(weigh)), 250);
  });
}
