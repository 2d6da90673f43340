// Defines <lineage-view>. It loads as a classic script, as a module, or through a bundler.
(() => {
  if (typeof customElements === 'undefined' || customElements.get('lineage-view')) return;

  /**
   * @typedef {{ free(): void }} Mounted
   * @typedef {'checking' | 'verified' | 'failed' | 'unchecked'} Verdict
   * @typedef {{ verdict: Verdict, claims: object[], size: number | null, reason: string | null, expired?: boolean }} Told
   * @typedef {(element: HTMLElement, frame: HTMLElement, server: string, tell: (json: string) => void) => Mounted} Mount
   */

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
    .outer { all: initial; display: block; direction: ltr; color-scheme: var(--lineage-color-scheme, inherit); }
    .outer > .widget {
      color-scheme: inherit;
      --accent: var(--lineage-accent, light-dark(#3552cc, #9db1ff));
      --accent-soft: color-mix(in srgb, var(--accent) 8%, var(--surface));
      --surface: var(--lineage-background, light-dark(#fff, #181c23));
      --ink: var(--lineage-text, light-dark(#171b23, #e8ebf1));
      --muted: var(--lineage-muted, light-dark(#565f70, #a3acbb));
      --line: var(--lineage-border, light-dark(#dfe3ea, #2d3440));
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

  /** @type {Promise<{ mount: Mount, styles: CSSStyleSheet }> | undefined} */
  let checker;

  async function loadChecker() {
    const wasm = await (home
      ? import(/* @vite-ignore */ /* webpackIgnore: true */ `${home}/wasm/widget.js`)
      : import('./wasm/widget.js'));
    await wasm.default();
    return { mount: wasm.mount, styles: sheet(wasm.styles()) };
  }

  /** Each is also a property, as `lang` already is. */
  const ATTRIBUTES = ['server', 'domain', 'entity', 'row', 'effect', 'token', 'log-key', 'receipt', 'as', 'viewer'];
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

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [frameStyles];
      this.#root.appendChild(Object.assign(document.createElement('div'), { className: 'outer' })).append(this.#frame);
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
      this.#draw();
    }

    disconnectedCallback() {
      this.#clear();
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

    async #draw() {
      const turn = this.#clear();
      this.#say('checking', 'Loading the checker…');
      if (this.#hasTold) queueMicrotask(() => this.dispatchEvent(new Event('lineage-checking', { bubbles: true, composed: true })));
      this.#hasTold = false;
      try {
        const { mount, styles } = await (checker ??= loadChecker());
        if (turn !== this.#turn) return;
        const server = (this.getAttribute('server')?.trim() || home || location.origin).replace(/\/+$/, '');
        this.#root.adoptedStyleSheets = [styles, frameStyles];
        this.#frame.replaceChildren();
        this.#mounted = mount(this, this.#frame, server, (json) => this.#tell(turn, JSON.parse(json)));
      } catch (error) {
        if (turn !== this.#turn) return;
        checker = undefined;
        const needs = home ? `The server needs --allow-origin ${location.origin}` : 'The file widget_bg.wasm must be served';
        this.#say('unchecked', `Not checked. The checker did not load. ${needs}, and this page must allow its scripts and WebAssembly.`);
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
