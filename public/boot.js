const boot = document.getElementById('boot');
// A reader who follows a link does not download the tools. A static export has only the Audit page.
const TOOLS = new Map([['backtest', 'desk'], ['rules', 'desk'], ['audit', 'desk'], ['reviews', 'desk'], ['workbench', 'workbench']]);
const page = document.querySelector('meta[name=lineage-export]') ? 'audit' : location.pathname.split('/')[1];
const bin = new URL(`wasm/${TOOLS.get(page) ?? 'app'}`, import.meta.url);

const status = boot?.querySelector('p');
let failure = 'The checker did not start, so nothing was checked. Reload the page to try again.';

async function loadLanguages() {
  const { load, loadAll, textOf } = await import('./languages/index.js');
  if (page === 'workbench') return loadAll();
  const language = await load(new URLSearchParams(location.search).get('lang'), { staff: true });
  status.textContent = textOf(language, 'checker-loading');
  failure = textOf(language, 'checker-failed');
  return [language];
}

// Without #boot, too-old.js has said why nothing can start.
if (boot) try {
  import('./place.js').then(({ keepPlace }) => keepPlace(document.body, () => location.pathname + location.search));
  const checker = Promise.all([import(`${bin}.js`), fetch(`${bin}_bg.wasm`)]);
  // Its failure is met below, once there are words for it.
  checker.catch(() => {});
  globalThis.lineageLanguages = await loadLanguages();
  const [{ default: start }, code] = await checker;
  await start({ module_or_path: code });
  boot.remove();
} catch (error) {
  status.dataset.verdict = 'unchecked';
  status.textContent = `${failure} (${error})`;
}
