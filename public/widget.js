// Defines <lineage-view>. It loads as a classic script, as a module, or through a bundler.
(() => {
  if (typeof customElements === 'undefined' || customElements.get('lineage-view')) return;

  /**
   * @typedef {{ free(): void }} Mounted
   * @typedef {'checking' | 'verified' | 'failed' | 'unchecked'} Verdict
   * @typedef {{ verdict: Verdict, claims: object[], size: number | null, reason: string | null, expired?: boolean }} Told
   * @typedef {(element: HTMLElement, frame: HTMLElement, server: string, tell: (json: string) => void) => Mounted} Mount
   */

  // The same test as in too-old.js. The bytes declare one function type, which returns a 128-bit vector.
  const USES_SIMD = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123]);
  if (!window.WebAssembly?.validate(USES_SIMD) || !CSS.supports('color', 'color-mix(in srgb, red, red)')) return defineTooOld();

  /** An element that only says why it shows nothing. */
  function defineTooOld() {
    /** @type {Record<string, string>} */
    const WORDS = {
      en: 'This browser is too old to show and check this. Update it, or use Safari 16.4, Chrome 111, Firefox 114 or a later one.',
      de: 'Dieser Browser ist zu alt, um dies anzuzeigen und zu prüfen. Aktualisieren Sie ihn oder verwenden Sie Safari 16.4, Chrome 111, Firefox 114 oder eine neuere Version.',
      es: 'Este navegador es demasiado antiguo para mostrar y comprobar esto. Actualícelo o use Safari 16.4, Chrome 111, Firefox 114 o una versión posterior.',
      fr: 'Ce navigateur est trop ancien pour afficher et vérifier ceci. Mettez-le à jour ou utilisez Safari 16.4, Chrome 111, Firefox 114 ou une version plus récente.',
    };
    customElements.define('lineage-view', class extends HTMLElement {
      verdict = 'unchecked';

      connectedCallback() {
        const root = this.shadowRoot ?? this.attachShadow({ mode: 'open' });
        const line = root.firstChild ?? root.appendChild(document.createElement('p'));
        line.textContent = WORDS[(this.lang || navigator.language).slice(0, 2)] ?? WORDS.en;
        const detail = { verdict: this.verdict, claims: [], size: null, reason: WORDS.en };
        setTimeout(() => this.dispatchEvent(new CustomEvent('lineage-verdict', { detail, bubbles: true, composed: true })));
      }
    });
  }

  const source = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src ?? '';
  /** Where a classic script came from. Its imports do not resolve against that by themselves. */
  const home = /^([^?#]*)\/widget\.js([?#]|$)/.exec(source)?.[1];

  /** @param {string} css Sizes follow the widget's own, whatever the host page makes of `rem`. */
  function sheet(css) {
    const made = new CSSStyleSheet();
    made.replaceSync(css.replace(/(-?[\d.]+)rem\b/g, 'calc($1 * var(--lineage-font-size, 16px))'));
    return made;
  }

  // Constructed sheets need no `style-src`. The outer box stops what the host page would pass down.
  const frameStyles = sheet(`
    :host(:not([hidden])) { display: block; }
    .outer {
      all: initial; display: block; direction: ltr; color-scheme: var(--lineage-color-scheme, inherit);
      /* Nothing is painted with these. fitColours reads them, and the transition tells it of a change. */
      outline-color: var(--lineage-background, transparent); text-decoration-color: var(--lineage-text, CanvasText);
      column-rule-color: var(--lineage-accent, transparent);
      transition: outline-color 1ms, text-decoration-color 1ms, column-rule-color 1ms;
    }
    .outer > [data-accent="dark"] { --on-accent: #fff; }
    .outer > [data-accent="light"] { --on-accent: #101318; }
    .outer > .widget {
      --accent: var(--lineage-accent, var(--light, #3552cc) var(--dark, #9db1ff));
      --accent-soft: color-mix(in srgb, var(--accent) 8%, var(--surface));
      --surface: var(--lineage-background, var(--light, #fff) var(--dark, #181c23));
      --ink: var(--lineage-text, var(--light, #171b23) var(--dark, #e8ebf1));
      --muted: var(--lineage-muted, var(--light, #565f70) var(--dark, #a3acbb));
      --line: var(--lineage-border, var(--light, #dfe3ea) var(--dark, #2d3440));
      --radius: var(--lineage-radius, 10px);
      padding: clamp(0.9rem, 3vw, 1.5rem); border: 1px solid var(--line); border-radius: var(--radius);
      background: var(--surface); color: var(--ink); overflow-wrap: anywhere;
      font: 400 1rem/1.55 var(--lineage-font, system-ui, sans-serif);
    }
    .widget > p { margin: 0; color: var(--muted); font-size: 0.9rem; }
    .widget > .verdict:has(+ .remedy) { margin-bottom: 0; }
    .widget > .remedy:has(*) { margin-top: 0.75rem; font-size: 0.9rem; }
    .widget > .lead { margin-bottom: 0.75rem; }
  `);

  /** @param {string} colour Undefined if it is mostly transparent. A canvas reads every notation of CSS. */
  function shadeOf(colour) {
    const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true }));
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (level) => level / 255);
    // Black and white have the same contrast with a luminance of 0.18 (WCAG 2).
    const luminance = 0.2126 * red ** 2.2 + 0.7152 * green ** 2.2 + 0.0722 * blue ** 2.2;
    if (alpha > 0.5) return luminance < 0.18 ? 'dark' : 'light';
  }

  /** @param {HTMLElement} frame Chooses the colours that the page did not set, to suit those that it did. */
  function fitColours(frame) {
    if (!frame.isConnected) return;
    const given = getComputedStyle(/** @type {Element} */ (frame.parentElement));
    frame.dataset.scheme = shadeOf(given.outlineColor) ?? (shadeOf(given.textDecorationColor) === 'light' ? 'dark' : 'light');
    frame.dataset.accent = shadeOf(given.columnRuleColor) ?? '';
  }

  /** @type {Promise<{ mount: Mount, installLanguage(file: string): void, styles: CSSStyleSheet }> | undefined} */
  let checker;

  async function loadChecker() {
    const wasm = await (home
      ? import(/* @vite-ignore */ /* webpackIgnore: true */ `${home}/wasm/widget.js`)
      : import('./wasm/widget.js'));
    await wasm.default();
    hasChecker = true;
    return { mount: wasm.mount, installLanguage: wasm.installLanguage, styles: sheet(wasm.styles()) };
  }

  /** Whether the whole checker has come, so that a first screen would save no time. */
  let hasChecker = false;

  const loadFirst = () => (home ? import(/* @vite-ignore */ /* webpackIgnore: true */ `${home}/first.js`) : import('./first.js'));

  /** @type {Set<string>} */
  const installed = new Set();

  /** @param {string} wanted Words come from where the code does. A server that is being checked could word a failure as a success. */
  async function loadLanguage(wanted) {
    const { load, textOf } = await (home
      ? import(/* @vite-ignore */ /* webpackIgnore: true */ `${home}/languages/index.js`)
      : import('./languages/index.js'));
    const language = await load(wanted);
    return { language, loading: textOf(language, 'checker-loading'), failure: textOf(language, 'checker-failed') };
  }

  /** Each is also a property, as `lang` already is. */
  const ATTRIBUTES = ['server', 'domain', 'entity', 'row', 'effect', 'token', 'log-key', 'policy', 'receipt', 'as', 'viewer'];
  /** @param {string} name */
  const propertyOf = (name) => name.replace('-k', 'K');

  class LineageView extends HTMLElement {
    static observedAttributes = [...ATTRIBUTES, 'lang'];

    #root = this.attachShadow({ mode: 'open' });
    #frame = Object.assign(document.createElement('div'), { className: 'widget' });
    /** @type {Mounted | undefined} */
    #mounted;
    /** @type {Verdict} */
    #verdict = 'checking';
    /** Whether the last event was a verdict. */
    #hasTold = false;
    /** Counts changes, so that work for an earlier one is dropped. */
    #turn = 0;
    /** @type {Promise<() => void> | undefined} Gives what stops it. */
    #keepingPlace;

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [frameStyles];
      this.#root.appendChild(Object.assign(document.createElement('div'), { className: 'outer' })).append(this.#frame);
      this.#root.addEventListener('transitionend', () => fitColours(this.#frame));
      // A hidden element has no transitions.
      new ResizeObserver(() => fitColours(this.#frame)).observe(this.#frame);
    }

    get verdict() {
      return this.#verdict;
    }

    connectedCallback() {
      // A property set before this script ran hides its accessor.
      for (const name of ATTRIBUTES.map(propertyOf).filter((property) => Object.hasOwn(this, property))) {
        const value = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
      fitColours(this.#frame);
      this.#keepPlace();
      this.#draw();
    }

    disconnectedCallback() {
      this.#keepingPlace?.then((stop) => stop());
      this.#clear();
    }

    #keepPlace() {
      const subject = () => ['domain', 'entity', 'row', 'effect'].map((name) => this.getAttribute(name)).join('/');
      const loading = home ? import(/* @vite-ignore */ /* webpackIgnore: true */ `${home}/place.js`) : import('./place.js');
      // If it does not load, neither does the checker, which says so.
      this.#keepingPlace = loading.then(({ keepPlace }) => keepPlace(this.#frame, subject), () => () => {});
    }

    /** @param {string} _name @param {string | null} before @param {string | null} now */
    attributeChangedCallback(_name, before, now) {
      if (before !== now && this.isConnected) this.#draw();
    }

    #clear() {
      this.#mounted?.free();
      this.#mounted = undefined;
      this.#verdict = 'checking';
      this.#frame.replaceChildren();
      return ++this.#turn;
    }

    /** @param {Verdict} verdict @param {string} words */
    #say(verdict, words) {
      const line = Object.assign(document.createElement('p'), { textContent: words, role: 'status' });
      line.dataset.verdict = verdict;
      this.#frame.replaceChildren(line);
    }

    /** @param {number} turn @param {Told} told */
    #tell(turn, { expired, ...detail }) {
      // Later, so that a listener which changes or removes the element does not do so in the middle of drawing.
      setTimeout(() => {
        if (turn !== this.#turn) return;
        this.#verdict = detail.verdict;
        this.#hasTold = true;
        for (const name of expired ? ['lineage-verdict', 'lineage-expired'] : ['lineage-verdict']) {
          this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
        }
      });
    }

    /** @param {number} turn @param {string} server @param {Promise<string>} language Nothing, unless the answer is verified. */
    async #drawFirstScreen(turn, server, language) {
      const { firstScreen, sayRestFailed } = await loadFirst();
      const first = await firstScreen(this, server, 'h2', language);
      if (!first || turn !== this.#turn) return undefined;
      this.#root.adoptedStyleSheets = [sheet(first.styles()), frameStyles];
      this.#frame.replaceChildren(first.screen);
      /** @type {Told} */
      const told = JSON.parse(first.event);
      this.#tell(turn, told);
      return { screen: first.screen, size: told.size, sayRestFailed: () => sayRestFailed(first.screen) };
    }

    async #draw() {
      const turn = this.#clear();
      this.#say('checking', 'Loading the checker…');
      if (this.#hasTold) queueMicrotask(() => this.dispatchEvent(new Event('lineage-checking', { bubbles: true, composed: true })));
      this.#hasTold = false;
      const server = (this.getAttribute('server')?.trim() || home || location.origin).replace(/\/+$/, '');
      let failure = 'Not checked. The checker did not load.';
      const loadingLanguage = loadLanguage(this.lang.trim()).then(({ language, ...words }) => {
        failure = words.failure;
        if (turn !== this.#turn) return language;
        this.#frame.lang = JSON.parse(language).tag;
        this.#say('checking', words.loading);
        return language;
      });
      // Each failure is met below, where there may be words for it.
      loadingLanguage.catch(() => {});
      const first = hasChecker ? undefined : await this.#drawFirstScreen(turn, server, loadingLanguage).catch(() => undefined);
      if (turn !== this.#turn) return;
      try {
        const starting = (checker ??= loadChecker());
        starting.catch(() => {});
        const language = await loadingLanguage;
        const { mount, installLanguage, styles } = await starting;
        if (turn !== this.#turn) return;
        if (!installed.has(language)) installLanguage(language);
        installed.add(language);
        this.#root.adoptedStyleSheets = [styles, frameStyles];
        if (!first) this.#frame.replaceChildren();
        this.#mounted = mount(this, this.#frame, server, (json) => {
          /** @type {Told} */
          const told = JSON.parse(json);
          const isToldAlready = first?.screen.isConnected && told.verdict === 'verified' && told.size === first.size;
          first?.screen.remove();
          if (!isToldAlready) this.#tell(turn, told);
        });
      } catch (error) {
        if (turn !== this.#turn) return;
        checker = undefined;
        if (first) return first.sayRestFailed();
        const needs = home ? `The server needs --allow-origin ${location.origin}` : 'The file widget_bg.wasm must be served';
        this.#say('unchecked', `${failure} ${needs}, and this page must allow its scripts and WebAssembly.`);
        this.#tell(turn, { verdict: 'unchecked', claims: [], size: null, reason: String(error) });
      }
    }
  }

  for (const name of ATTRIBUTES) {
    Object.defineProperty(LineageView.prototype, propertyOf(name), {
      /** @this {HTMLElement} */
      get() {
        return this.getAttribute(name);
      },
      /** @this {HTMLElement} @param {unknown} value */
      set(value) {
        if (value === null || value === undefined) this.removeAttribute(name);
        else this.setAttribute(name, typeof value === 'object' ? JSON.stringify(value) : String(value));
      },
    });
  }

  customElements.define('lineage-view', LineageView);
})();
