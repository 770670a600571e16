import { proseLines } from '../../skills/prose.ts';
import { type Mutant, mutantOf } from './mutant.ts';

const HEADING = /^ {0,3}#{1,6}\s/;

/** A SKILL.md without each of its sections in turn. A section runs to the next heading of any level. */
export function sectionMutants(file: string, document: string, instructions: string): Mutant[] {
  const lines = document.split('\n');
  const prose = proseLines(document);
  const first = document.slice(0, document.lastIndexOf(instructions)).split('\n').length - 1;
  const starts = lines.flatMap((_, index) =>
    index === first || (index > first && HEADING.test(prose[index] ?? '')) ? [index] : [],
  );
  const offsetOf = (line: number): number =>
    lines.slice(0, line).reduce((offset, { length }) => offset + length + 1, 0);
  return starts.flatMap((start, nth) => {
    const end = starts[nth + 1] ?? lines.length;
    const saysSomething = lines
      .slice(start, end)
      .some((line, index) => line.trim() && !(index === 0 && HEADING.test(line)));
    return saysSomething
      ? [mutantOf(file, document, { start: offsetOf(start), end: offsetOf(end), line: start + 1 }, '')]
      : [];
  });
}
