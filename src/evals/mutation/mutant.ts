/** One deliberate bug: a span of a file, and what takes its place. */
export interface Mutant {
  /** Absolute. */
  file: string;
  line: number;
  original: string;
  replacement: string;
  /** The whole file with the bug in it. */
  text(): string;
}

export function mutantOf(
  file: string,
  source: string,
  span: { start: number; end: number; line: number },
  replacement: string,
): Mutant {
  const { start, end, line } = span;
  return {
    file,
    line,
    original: source.slice(start, end),
    replacement,
    text: () => source.slice(0, start) + replacement + source.slice(end),
  };
}
