// MQTT topic names and filters, as section 4.7 of the MQTT 5 standard defines them.

const MAX_BYTES = 65_535;
/** Brokers drop a client that sends one of these. */
const FORBIDDEN = /[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/u;
/** Mosquitto's limit is 200 levels, and EMQX's 128. */
const MAX_LEVELS = 128;

/** Why `filter` cannot be subscribed to, if it cannot. */
export function filterFault(filter: string): string | undefined {
  if (filter === '') return 'it is empty';
  if (Buffer.byteLength(filter) > MAX_BYTES) return 'it is too long';
  if (FORBIDDEN.test(filter)) return 'it holds a control character';
  const levels = filter.split('/');
  if (levels.length > MAX_LEVELS) return `it has over ${MAX_LEVELS} levels`;
  if (levels.some((level) => level.length > 1 && /[+#]/.test(level)))
    return '+ and # must stand alone in a level';
  return levels.slice(0, -1).includes('#') ? '# must be the last level' : undefined;
}

/** The filter itself, without the prefix that makes a subscription shared or exclusive. */
export function plainFilter(filter: string): string {
  return filter.replace(/^\$(share\/[^/]+|queue|exclusive)\//, '');
}

/** Whether some topic matches both filters. A topic name is a filter that only it matches. */
export function filtersOverlap(first: string, second: string): boolean {
  const [a, b] = [first.split('/'), second.split('/')];
  // A leading wildcard does not reach the broker's own topics.
  if (first.startsWith('$') !== second.startsWith('$')) return false;
  for (let level = 0; level < Math.max(a.length, b.length); level++) {
    const [x, y] = [a[level], b[level]];
    if (x === '#' || y === '#') return true;
    if (x === undefined || y === undefined) return false;
    if (x !== y && x !== '+' && y !== '+') return false;
  }
  return true;
}
