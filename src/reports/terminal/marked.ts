import { redact } from '../../core/secrets.ts';
import { difference, reveal, type Span } from '../../web/difference.ts';
import { neutralize } from '../text.ts';
import { characterWidth, type Screen, widthOf } from './screen.ts';

const MAX_ROWS = 16;

/** Breaks spans into rows of at most `columns`, so that the marks beneath them line up. */
function wrap(spans: Span[], columns: number): Span[][] {
  const rows: Span[][] = [[]];
  let used = 0;
  for (const { kind, text } of spans) {
    for (const character of neutralize(kind === 'changed' ? reveal(text) : text).replaceAll('\t', '  ')) {
      const width = characterWidth(character);
      if (character === '\n' || used + width > columns) {
        rows.push([]);
        used = 0;
      }
      if (character === '\n') continue;
      const row = rows.at(-1) as Span[];
      const last = row.at(-1);
      if (last?.kind === kind) last.text += character;
      else row.push({ kind, text: character });
      used += width;
    }
  }
  return rows;
}

/** Text that has passed through `excerpt`, as lines that fit. */
export function wrapText(text: string, columns: number): string[] {
  return wrap([{ kind: 'same', text }], columns).map(([span]) => span?.text ?? '');
}

const isChanged = (span: Span): boolean => span.kind === 'changed';

/** Changes are highlighted, or without colour have carets beneath them. */
function draw(spans: Span[], color: 'green' | 'red', { colors, columns }: Screen, maxRows: number): string[] {
  if (spans.length === 0) return [colors.dim('(empty)')];
  const rows = wrap(spans, columns);
  const styles = {
    same: String,
    gap: colors.dim,
    changed: (text: string): string => colors[color](colors.inverse(text)),
  };
  const firstChange = rows.findIndex((row) => row.some(isChanged));
  const from = Math.max(0, Math.min(firstChange - 3, rows.length - maxRows));
  const lines = rows.slice(from, from + maxRows).flatMap((row) => {
    const line = row.map(({ kind, text }) => styles[kind](text)).join('');
    if (colors.isColorSupported || !row.some(isChanged)) return [line];
    return [
      line,
      row
        .map((span) => (isChanged(span) ? '^' : ' ').repeat(widthOf(span.text)))
        .join('')
        .trimEnd(),
    ];
  });
  const cut = [colors.dim('…')];
  return [...(from > 0 ? cut : []), ...lines, ...(from + maxRows < rows.length ? cut : [])];
}

export function markedDifference(
  expected: string,
  actual: string,
  screen: Screen,
  limit: number,
): { expected: string[]; actual: string[] } {
  const sides = difference(redact(expected), redact(actual), limit);
  const maxRows = Math.max(MAX_ROWS, Math.ceil(limit / 40));
  return {
    expected: draw(sides.expected, 'green', screen, maxRows),
    actual: draw(sides.actual, 'red', screen, maxRows),
  };
}
