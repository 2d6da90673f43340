const boot = document.getElementById('boot');
// A reader who follows a link does not download the tools. A static export has only the Audit page.
const TOOLS = new Map([['backtest', 'desk'], ['rules', 'desk'], ['audit', 'desk'], ['reviews', 'desk'], ['workbench', 'workbench']]);
const page = document.querySelector('meta[name=lineage-export]') ? 'audit' : location.pathname.split('/')[1];
const bin = new URL(`wasm/${TOOLS.get(page) ?? 'app'}`, import.meta.url);

async function loadLanguages() {
  const { load, loadAll } = await import('./languages/index.js');
  if (page === 'workbench') return loadAll();
  return [await load(new URLSearchParams(location.search).get('lang'), { staff: true })];
}

// Without #boot, too-old.js has said why nothing can start.
if (boot) try {
  import('./place.js').then(({ keepPlace }) => keepPlace(document.body, () => location.pathname + location.search));
  const [{ default: start }, code, languages] = await Promise.all([import(`${bin}.js`), fetch(`${bin}_bg.wasm`), loadLanguages()]);
  globalThis.lineageLanguages = languages;
  await start({ module_or_path: code });
  boot.remove();
} catch (error) {
  const status = boot.querySelector('p');
  status.dataset.verdict = 'unchecked';
  status.textContent = `The checker did not start, so nothing was checked. Reload the page to try again. (${error})`;
}
