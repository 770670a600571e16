// The view and its filters live in the URL's hash, as `#/path?name=value`, so every state has a link.
import { signal } from '@preact/signals';

/** A name given `undefined` or an empty value is left out of the URL. */
export type Params = Record<string, string | undefined>;

export interface Route {
  path: string[];
  params: Params;
}

/** Browsers limit how often the address may change, and a held key would pass that limit. */
const ADDRESS_DELAY_MS = 150;

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function parse(hash: string): Route {
  const [path = '', ...query] = hash.slice(1).split('?');
  return {
    path: path.split('/').filter(Boolean).map(decode),
    params: Object.fromEntries(new URLSearchParams(query.join('?'))),
  };
}

/** A component that reads `route.value` is drawn again when it changes. */
export const route = signal<Route>(parse(location.hash));

let addressTimer: ReturnType<typeof setTimeout> | undefined;

addEventListener('hashchange', () => {
  clearTimeout(addressTimer);
  route.value = parse(location.hash);
});

export function href(path: string[], params: Params = {}): string {
  const query = new URLSearchParams(
    Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]),
  );
  return `#/${path.map(encodeURIComponent).join('/')}${query.size > 0 ? `?${query}` : ''}`;
}

/** A link to the current path, with only these parameters. */
export function hrefHere(params: Params): string {
  return href(route.value.path, params);
}

/** Goes to a link as a click would, leaving an entry in the history. */
export function navigate(link: string): void {
  clearTimeout(addressTimer);
  history.replaceState(null, '', hrefHere(route.value.params));
  location.hash = link;
}

/** Changes some parameters in place: Back does not retrace each keystroke of a search. */
export function setParams(changes: Params): void {
  const link = hrefHere({ ...route.value.params, ...changes });
  route.value = parse(link);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, '', link), ADDRESS_DELAY_MS);
}
