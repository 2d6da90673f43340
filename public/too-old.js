// Tells the reader of a browser that cannot run the checker. It is apart from boot.js, which such a browser may not parse.
// widget.js makes the same test.
(function () {
  var WORDS = {
    en: 'This browser is too old to show and check this page. Update it, or open your link in Safari 16.4, Chrome 111, Firefox 114 or a later one.',
    de: 'Dieser Browser ist zu alt, um diese Seite anzuzeigen und zu prüfen. Aktualisieren Sie ihn oder öffnen Sie Ihren Link in Safari 16.4, Chrome 111, Firefox 114 oder einer neueren Version.',
    es: 'Este navegador es demasiado antiguo para mostrar y comprobar esta página. Actualícelo o abra su enlace en Safari 16.4, Chrome 111, Firefox 114 o una versión posterior.',
    fr: 'Ce navigateur est trop ancien pour afficher et vérifier cette page. Mettez-le à jour ou ouvrez votre lien dans Safari 16.4, Chrome 111, Firefox 114 ou une version plus récente.',
  };
  // A module that declares one function type, which returns a 128-bit vector.
  var USES_SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123];

  var runs = window.WebAssembly && WebAssembly.validate(new Uint8Array(USES_SIMD));
  if (runs && CSS.supports('color', 'color-mix(in srgb, red, red)')) return;

  var asked = /[?&]lang=(\w\w)/.exec(location.search);
  var language = asked ? asked[1] : navigator.language.slice(0, 2);
  var line = document.createElement('p');
  line.lang = WORDS[language] ? language : 'en';
  line.textContent = WORDS[line.lang];
  line.setAttribute('role', 'alert');
  line.setAttribute('data-verdict', 'unchecked');
  // With no #boot, boot.js starts nothing.
  var boot = document.getElementById('boot');
  boot.removeAttribute('id');
  boot.replaceChild(line, boot.querySelector('p'));
})();
