// Keeps the reader's place while a page is drawn again: what is open, the keyboard's focus, the caret and the scroll position.
// It watches the DOM, so it outlives whichever Wasm module drew the page.

/** @typedef {{ name: string, element?: Element }} Mark An element, and the name by which its successor is found. */
/** @typedef {[start: number, end: number | null, direction?: 'forward' | 'backward' | 'none']} Caret */

/** What the scroll position is measured from. */
const LANDMARKS = 'h1, h2, h3, summary, textarea, [data-effect]';
/** An item of a list. Names start again within each. */
const ITEM = '[data-effect], [data-place]';
const STORED = 'lineage.place.v1:';

/** @param {Element} element */
const itemOf = (element) => element.closest(ITEM);
/** @param {Element | null} item */
const idOf = (item) => item?.getAttribute('data-place') ?? item?.getAttribute('data-effect') ?? '';

/** @param {Element} element What it says, so that the focus never moves to a button that does something else. */
function labelOf(element) {
  const { localName } = element;
  // The verdict's words change with each record.
  if (element.matches(ITEM) || element.matches('[data-verdict] :is(details, summary)')) return localName;
  const given = ['aria-label', 'title', 'href', 'name'].map((name) => element.getAttribute(name)).find(Boolean);
  const caption = element.closest('label')?.firstElementChild ?? element.querySelector('summary, h2') ?? element;
  return `${localName} ${given ?? caption.textContent?.slice(0, 60).replace(/\d+/g, '')}`;
}

/** @param {ParentNode} root @param {string} tag Each such element, by a name that a new drawing gives it too. */
function named(root, tag) {
  /** @type {Map<string, Element>} */
  const all = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const element of root.querySelectorAll(tag)) {
    const stem = `${labelOf(element)} in ${idOf(itemOf(element))}`;
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    all.set(`${stem} ${count}`, element);
  }
  return all;
}

/** @param {Element} element The box that scrolls it, which may lie outside its shadow root. */
function scrollerOf(element) {
  /** @param {Element} inner */
  const parentOf = (inner) => inner.parentElement ?? /** @type {ShadowRoot} */ (inner.getRootNode()).host;
  for (let box = parentOf(element); box && box !== document.body; box = parentOf(box)) {
    if (box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY)) return box;
  }
  return document.scrollingElement;
}

/**
 * @param {HTMLElement} root
 * @param {() => string} nameOfPage When it changes, the place is forgotten.
 * @returns {() => void} Stops watching.
 */
export function keepPlace(root, nameOfPage) {
  const tree = /** @type {Document | ShadowRoot} */ (root.getRootNode());
  let page = nameOfPage();
  /** @type {Map<string, Element | undefined>} The open disclosures. */
  let open = new Map();
  /** @type {(Mark & { scrollTop?: number, caret?: Caret }) | undefined} */
  let focus;
  /** @type {(Mark & { top: number }) | undefined} */
  let anchor;

  /** @param {Element} element @returns {Mark} */
  const mark = (element) => ({ element, name: [...named(root, element.localName)].find(([, it]) => it === element)?.[0] ?? '' });
  /** @param {Mark} earlier */
  const successor = ({ name, element }) => (element?.isConnected ? element : named(root, name.split(' ')[0]).get(name));

  function followPage() {
    if (page === nameOfPage()) return;
    page = nameOfPage();
    open = new Map();
    anchor = undefined;
    focus = focus?.element?.isConnected ? focus : undefined;
  }

  function noteScroll() {
    // A page that is being drawn again is shorter for a while, which scrolls it.
    if (anchor && !anchor.element?.isConnected) return;
    /** @param {Element} element */
    const isInView = (element) => {
      const { top, height } = element.getBoundingClientRect();
      return height > 0 && top >= 0 && top < innerHeight;
    };
    const typedIn = tree.activeElement?.closest('textarea, input');
    const isScrolled = root.getBoundingClientRect().top < 0;
    const candidates = [...(typedIn ? [typedIn] : []), ...(isScrolled ? root.querySelectorAll(LANDMARKS) : [])];
    const element = candidates.find(isInView);
    const same = anchor?.element === element ? anchor : undefined;
    anchor = element && { ...(same ?? mark(element)), top: element.getBoundingClientRect().top };
  }

  function restoreScroll() {
    const element = anchor && successor(anchor);
    if (!anchor || !element) return;
    anchor.element = element;
    scrollerOf(element)?.scrollBy({ top: element.getBoundingClientRect().top - anchor.top, behavior: 'instant' });
  }

  function restoreOpen() {
    for (const [name, details] of named(root, 'details')) {
      if (!open.has(name) || open.get(name)?.isConnected) continue;
      open.set(name, details);
      details.setAttribute('open', '');
      // The browser's own event comes after the next paint, and a body that is drawn on opening would flicker.
      details.dispatchEvent(new Event('toggle'));
    }
  }

  function noteCaret() {
    const box = /** @type {HTMLTextAreaElement | undefined} */ (focus?.element);
    if (focus && box?.isConnected && typeof box.selectionStart === 'number') {
      focus.caret = [box.selectionStart, box.selectionEnd, box.selectionDirection];
    }
  }

  function restoreFocus() {
    if (!focus || focus.element?.isConnected || document.activeElement !== document.body) return;
    const { scrollTop, caret } = focus;
    const now = /** @type {HTMLTextAreaElement | undefined} */ (successor(focus));
    if (!now) return;
    focus.element = now;
    now.focus({ preventScroll: true });
    // Leptos fills a new box in a microtask of its own, which moves the caret to the end.
    queueMicrotask(() => {
      if (caret) now.setSelectionRange(...caret);
      now.scrollTop = scrollTop ?? 0;
    });
  }

  const observer = new MutationObserver(() => {
    followPage();
    if (open.size > 0) restoreOpen();
    restoreFocus();
    requestAnimationFrame(restoreScroll);
  });
  observer.observe(root, { childList: true, subtree: true });

  const listening = new AbortController();
  /** @param {EventTarget} where @param {string} types @param {(target: HTMLDetailsElement) => void} listener */
  function on(where, types, listener) {
    const options = { capture: true, passive: true, signal: listening.signal };
    for (const type of types.split(' ')) {
      where.addEventListener(type, (event) => listener(/** @type {HTMLDetailsElement} */ (event.target)), options);
    }
  }

  on(root, 'toggle', (details) => {
    followPage();
    const { name } = mark(details);
    if (details.open) open.set(name, details);
    else open.delete(name);
  });
  on(root, 'focusin', (element) => {
    if (focus?.element === element) return;
    followPage();
    focus = mark(element);
    anchor = undefined;
    requestAnimationFrame(noteScroll);
  });
  // Some browsers also send this as the element is removed, and all when the window goes to the back.
  on(root, 'focusout', (element) => {
    queueMicrotask(() => {
      if (focus?.element === element && element.isConnected && tree.activeElement !== element) focus = undefined;
    });
  });
  on(root, 'scroll', (element) => {
    if (focus?.element === element) focus.scrollTop = element.scrollTop;
  });
  on(root, 'input keyup selectionchange', noteCaret);
  on(document, 'selectionchange', noteCaret);
  // A word that is half made in an input method cannot be carried over, so a live update waits for it.
  on(root, 'compositionstart', (element) => element.setAttribute('data-composing', ''));
  on(root, 'compositionend', (element) => element.removeAttribute('data-composing'));
  on(window, 'scroll resize', noteScroll);
  // The reader has moved on from a place that has not come back.
  on(window, 'wheel pointerdown', () => {
    if (!anchor?.element?.isConnected) anchor = undefined;
    if (!focus?.element?.isConnected) focus = undefined;
  });
  on(window, 'keydown', () => {
    if (!anchor?.element?.isConnected) anchor = undefined;
  });

  try {
    const storage = sessionStorage;
    const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
    const stored = arrival?.type === 'navigate' ? null : JSON.parse(storage.getItem(STORED + page) ?? 'null');
    open = new Map(stored?.open.map((/** @type {string} */ name) => [name, undefined]));
    anchor = stored?.anchor;
    on(window, 'pagehide', () => {
      const place = { open: [...open.keys()], anchor: anchor && { name: anchor.name, top: anchor.top } };
      if (open.size > 0 || anchor) storage.setItem(STORED + page, JSON.stringify(place));
      else storage.removeItem(STORED + page);
    });
  } catch {
    // Where the browser refuses storage, only a reload loses the place.
  }
  if (open.size > 0) restoreOpen();

  return () => {
    observer.disconnect();
    listening.abort();
  };
}
