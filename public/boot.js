const boot = document.getElementById('boot');
try {
  const { default: start } = await import('./wasm/app.js');
  await start();
  boot.remove();
} catch (error) {
  const status = boot.querySelector('p');
  status.dataset.verdict = 'unchecked';
  status.textContent = `The checker did not start, so nothing was checked. Reload the page to try again. (${error})`;
}
