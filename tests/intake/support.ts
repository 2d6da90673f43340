// What the tests of the ways in share.

import { type Json, Site } from "../harness/lineage.ts";

/** A site with an open domain, and what `init` printed. */
export function opened(domain: string): { site: Site; app: string; auditor: string; key: string } {
  const site = new Site();
  const { tokens, key } = JSON.parse(site.ok("init", domain, "--json"));
  return { site, ...tokens, key };
}

/** Every decision that `query` finds, across pages. */
export function decisions(site: Site, domain: string, ...query: string[]): Json[] {
  const items: Json[] = [];
  for (let after: string[] = []; ; ) {
    const page = JSON.parse(site.ok("decisions", "--domain", domain, "--json", "--limit", "500", ...query, ...after));
    items.push(...page.lineage);
    if (page.next === null) return items;
    after = ["--after", String(page.next)];
  }
}

export function state(site: Site, domain: string): Json {
  return JSON.parse(site.ok("state", "--domain", domain));
}
