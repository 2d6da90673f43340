// Only a static export's page loads this. A browser runs no module and no worker for a page that was opened as a file.
if (location.protocol === 'file:') {
  const line = document.querySelector('#boot p');
  line.dataset.verdict = 'unchecked';
  line.textContent = 'Not checked. A browser does not run the checker on a page that was opened as a file. In this folder, run '
    + '“python3 -m http.server --bind 127.0.0.1” and open http://127.0.0.1:8000, or check it with “lineage verify .”';
  // With no #boot, boot.js starts nothing.
  document.getElementById('boot').removeAttribute('id');
}
