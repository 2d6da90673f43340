import { load } from './languages/index.js';
import start from './wasm/worker.js';

async function run() {
  const wanted = new URLSearchParams(location.search).get('lang');
  const code = fetch(new URL('wasm/worker_bg.wasm', import.meta.url));
  globalThis.lineageLanguages = [await load(wanted, { staff: true })];
  await start({ module_or_path: code });
}

// A failure to start must reach the page as an error event, which a rejected promise does not.
run().catch(reportError);
