const boot = document.getElementById('boot');
/** The path under which the app is served, and this page's within the app. */
const base = document.querySelector('meta[name=lineage-base]')?.content ?? '';
const path = `${location.pathname}/`.startsWith(`${base}/`) ? location.pathname.slice(base.length) || '/' : location.pathname;
// A reader who follows a link does not download the tools. A static export has only the Audit page.
const TOOLS = new Map([['', 'desk'], ['people', 'desk'], ['outcomes', 'desk'], ['backtest', 'desk'], ['rules', 'desk'], ['reads', 'desk'], ['audit', 'desk'], ['reviews', 'desk'], ['workbench', 'workbench']]);
const page = document.querySelector('meta[name=lineage-export]') ? 'audit' : path.split('/')[1];
const bin = new URL(`wasm/${TOOLS.get(page) ?? 'app'}`, import.meta.url);

const status = boot?.querySelector('p');
let failure = 'The checker did not start, so nothing was checked. Reload the page to try again.';

/** @param {boolean} staff Whether the staff pages' messages are needed too. */
async function loadLanguage(staff) {
  const { load, textOf } = await import('./languages/index.js');
  const language = await load(new URLSearchParams(location.search).get('lang'), { staff });
  // The other pages are for staff, and mostly in English.
  if (page === 'e' || page === 'd') document.documentElement.lang = JSON.parse(language).tag;
  status.textContent = textOf(language, 'checker-loading');
  failure = textOf(language, 'checker-failed');
  return language;
}

async function loadLanguages() {
  return page === 'workbench' ? (await import('./languages/index.js')).loadAll() : [await loadLanguage(true)];
}

/** An element with the attributes that a widget would have, if this page is a plain link to a row or a decision. */
function linkAsWidget() {
  const [, domain, ...ids] = path.split('/').slice(1).map(decodeURIComponent);
  const names = { e: ['effect'], d: ['entity', 'row'] }[page];
  const query = new URLSearchParams(location.search);
  const given = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
  const isPlain = names?.length === ids.length && !path.includes('~') && [...query.keys()].every((name) => name === 'lang');
  if (!isPlain || !given.get('token')) return undefined;
  const element = document.createElement('div');
  element.setAttribute('domain', domain);
  names.forEach((name, at) => element.setAttribute(name, ids[at]));
  // As `Given::with_fragment` reads them.
  const key = given.get('key') && [given.get('key'), given.get('next')].filter(Boolean).join();
  const attributes = { token: given.get('token'), 'log-key': key, policy: given.get('policy'), receipt: given.get('receipt'), lang: query.get('lang') };
  for (const [name, value] of Object.entries(attributes)) if (value) element.setAttribute(name, value);
  return element;
}

/** @param {Element} link The operator's name and logo. It sets their colours too, as `brand::wear` will. */
async function letterhead(link) {
  const headers = { Authorization: `Bearer ${link.getAttribute('token')}` };
  const reply = await fetch(`${base}/api/brand/${encodeURIComponent(link.getAttribute('domain'))}`, { headers });
  const { name, logo, accent } = await reply.json();
  const either = (/** @type {string} */ shade) => `var(--light, ${accent.light[shade]}) var(--dark, ${accent.dark[shade]})`;
  const colours = accent ? { '--brand': accent.given, '--accent': either('text'), '--accent-soft': either('soft') } : {};
  for (const [property, colour] of Object.entries(colours)) document.documentElement.style.setProperty(property, colour);
  const brand = Object.assign(document.createElement('p'), { className: 'brand' });
  if (logo) brand.append(Object.assign(document.createElement('img'), { className: 'logo', src: logo, alt: '' }));
  brand.append(name ?? '');
  return brand;
}

/** Shows a link's checked explanation before the app has loaded. Gives what to call if the app then does not. */
async function showFirstScreen() {
  const link = linkAsWidget();
  const isAppAtHand = () => fetch(`${bin}_bg.wasm`, { cache: 'only-if-cached', mode: 'same-origin' }).then(({ ok }) => ok, () => false);
  if (!link || (await isAppAtHand())) return undefined;
  const header = Object.assign(document.createElement('header'), { className: 'top' });
  letterhead(link).then((brand) => header.append(brand), () => {});
  const language = loadLanguage(false);
  // Its failure is met below.
  language.catch(() => {});
  const { firstScreen, sayRestFailed } = await import('./first.js');
  const first = await firstScreen(link, base, 'h1', language);
  if (!first) return undefined;
  const main = Object.assign(document.createElement('main'), { className: 'page' });
  main.append(Object.assign(first.screen, { className: 'narrow' }));
  const shown = Object.assign(document.createElement('div'), { id: 'boot', className: 'first-screen' });
  shown.append(header, main);
  boot.replaceWith(shown);
  document.title = main.querySelector('h1').textContent;
  return () => sayRestFailed(shown);
}

/** Resolves once the app has an answer to show. */
function answered() {
  return new Promise((resolve) => {
    const look = () => document.querySelector('#main [data-verdict=checking]') ?? resolve(observer.disconnect());
    const observer = new MutationObserver(look);
    observer.observe(document.body, { childList: true, subtree: true });
    look();
  });
}

// Without #boot, too-old.js has said why nothing can start. If the first screen fails, the app says why.
const sayRestFailed = boot && (await showFirstScreen().catch(() => undefined));
if (boot) try {
  import('./place.js').then(({ keepPlace }) => keepPlace(document.body, () => location.pathname + location.search));
  const checker = Promise.all([import(`${bin}.js`), fetch(`${bin}_bg.wasm`)]);
  // Its failure is met below, once there are words for it.
  checker.catch(() => {});
  globalThis.lineageLanguages = await loadLanguages();
  const [{ default: start }, code] = await checker;
  await start({ module_or_path: code });
  if (sayRestFailed) await answered();
  document.getElementById('boot').remove();
} catch (error) {
  sayRestFailed?.();
  status.dataset.verdict = 'unchecked';
  status.textContent = `${failure} (${error})`;
}
