// Draws the first screen of a row or a decision from a small Wasm file, for boot.js and widget.js.

import start, * as wasm from './wasm/first.js';

/** How long the server may take. After that the whole app or widget loads, and says what is wrong. */
const PATIENCE_MS = 15_000;

/** @type {Promise<unknown> | undefined} */
let started;

/** @param {string} url @param {string | null} token The body, or else the status. */
async function fetched(url, token) {
  const headers = token ? { Authorization: `Bearer ${token.trim()}` } : undefined;
  const reply = await fetch(url, { headers, cache: 'no-store', signal: AbortSignal.timeout(PATIENCE_MS) });
  return reply.ok ? new Uint8Array(await reply.arrayBuffer()) : reply.status;
}

/** @param {string} server Whether `platform/trust.rs` has kept a checkpoint of it. */
function isRemembered(server) {
  try {
    return localStorage.getItem(`lineage.trust.v1:${server}`) !== null;
  } catch {
    return false;
  }
}

/**
 * What the Wasm will ask for first on a first visit, so that it can be fetched meanwhile. A wrong guess is not used.
 * @param {Element} element
 * @param {string} server
 */
function likelyPath(element, server) {
  // The Wasm would ask for more than this, so a guess would only be logged as one more look.
  if (element.hasAttribute('as') || isRemembered(server)) return undefined;
  const [domain, effect, entity, row] = ['domain', 'effect', 'entity', 'row'].map((name) => encodeURIComponent(element.getAttribute(name) ?? ''));
  const subject = effect ? `effectId=${effect}` : `entity=${entity}&id=${row}&order=newest&limit=100`;
  return `/api/sealed/${domain}?${subject}&index=1&versions=needed`;
}

/**
 * Gives what was drawn and the widget's event, or nothing if the answer is not verified or could not be had.
 * @param {Element} element It has the attributes of a `<lineage-view>`.
 * @param {string} server
 * @param {'h1' | 'h2'} heading
 * @param {Promise<string>} language
 */
export async function firstScreen(element, server, heading, language) {
  const token = element.getAttribute('token');
  const likely = likelyPath(element, server);
  const early = likely && fetched(server + likely, token).catch(() => 503);
  const get = (/** @type {string} */ path) => (path === likely ? early : fetched(server + path, token));
  await (started ??= start().catch((/** @type {unknown} */ error) => {
    started = undefined;
    throw error;
  }));
  wasm.installLanguage(await language);
  const screen = Object.assign(document.createElement('div'), { className: 'first-screen' });
  const event = await wasm.draw(element, screen, server, heading, get);
  return event ? { screen, event, styles: wasm.styles } : undefined;
}

/** @param {Element} screen Says that the forms and the details will not come. */
export function sayRestFailed(screen) {
  const line = /** @type {HTMLElement} */ (screen.querySelector('.first-rest'));
  line.textContent = line.dataset.failed ?? '';
}
