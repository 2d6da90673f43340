// Fetches one language's messages, as the JSON text that the Wasm takes.

/** @type {Map<string, () => Promise<{ default: object }>>} */
const FILES = new Map([
  // The server lists its files here.
]);

/** @param {string} name */
const text = async (name) => JSON.stringify((await FILES.get(name)()).default);

/**
 * The first of `wanted` that there is, by RFC 4647's lookup, and else English.
 * @param {string} wanted Tags with commas between. By default, the browser's.
 * @param {{ staff?: boolean }} options Whether the staff pages' messages are needed too.
 */
export function load(wanted, { staff = false } = {}) {
  const tags = (wanted || navigator.languages.join()).toLowerCase().replaceAll('_', '-').split(',');
  const andBroader = (tag) => tag.split(/[;.]/)[0].trim().split('-').map((_, at, all) => all.slice(0, all.length - at).join('-'));
  const chosen = tags.flatMap(andBroader).find((tag) => FILES.has(tag)) ?? 'en';
  return text(staff ? `${chosen}.staff` : chosen);
}

/** Every language, for a page that compares replies which may be in any. */
export function loadAll() {
  return Promise.all([...FILES.keys()].filter((name) => name.endsWith('.staff')).map(text));
}

/**
 * A message that holds only text, for what is said before the Wasm runs.
 * @param {string} file As `load` gives it. @param {string} id
 */
export function textOf(file, id) {
  const [, parts] = JSON.parse(file).messages.find(([own]) => own === id);
  return parts.map((part) => part.t ?? '').join('');
}
