// Reads frontmatter as strictly as the standard's own validator, skills-ref, does.
import type { Node, Pair } from 'yaml';
import { lineAt } from '../../core/documents.ts';
import { EddError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { requireLazily } from '../../core/package.ts';

export interface Field {
  /** Absent for a list or a mapping. Every other value is text, be it `1.0` or `true`. */
  text?: string;
  line: number;
}

type Yaml = typeof import('yaml');

const FENCE = '---';
/** YAML wants the later lines of a quoted value indented, but the validator does not. */
const QUOTED_VALUE = /(?<=^[\w-]+: +)(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')/gms;
const UNPRINTABLE = /[^\t\n\x20-\x7e\x85\xa0-\ufffd\u{10000}-\u{10ffff}]/u;

function startOf(node: unknown): number {
  return (node as Node | null)?.range?.[0] ?? 0;
}

/** The first piece of valid YAML that the validator refuses. */
function forbiddenIn(root: Node | null, source: string, yaml: Yaml): [number, string, string] | undefined {
  const columnOf = (node: unknown): number => startOf(node) - source.lastIndexOf('\n', startOf(node));
  let found: [number, string, string] | undefined;
  yaml.visit(root, {
    Node(_key, node) {
      const nested = yaml.isMap(node) ? node.items.map(({ value }) => value).filter(yaml.isMap) : [];
      const uneven = nested.find((map) => !map.flow && columnOf(map) !== columnOf(nested[0]));
      if (yaml.isCollection(node) && node.flow) {
        const hint = 'Put the value in quotes, or write each item on a line of its own.';
        found = [startOf(node), 'a value in [ ] or { }', hint];
      } else if (yaml.isAlias(node) || node.anchor || node.tag) {
        found = [startOf(node), 'a value that starts with &, * or !', 'Put the value in quotes.'];
      } else if (uneven) {
        found = [startOf(uneven), 'mappings that are indented unequally', 'Indent them all alike.'];
      }
      return found && yaml.visit.BREAK;
    },
  });
  return found;
}

/** The validator takes a tab only inside quotes, a block of text or a comment. */
function strayTabIn(source: string, yaml: Yaml): number {
  if (!source.includes('\t')) return -1;
  const blanked = source.split('');
  yaml.visit(yaml.parseDocument(source), {
    Scalar: (_key, { type, range }) => void (type !== 'PLAIN' && blanked.fill(' ', range?.[0], range?.[1])),
  });
  return blanked
    .join('')
    .replace(/(?<!\S)#.*/g, (comment) => ' '.repeat(comment.length))
    .indexOf('\t');
}

/** Throws what the validator would stop at, but for a byte-order mark. */
export function readStrictFrontmatter(file: string): Map<string, Field> {
  const text = readText(file).replace(/\r\n?/g, '\n');
  const end = text.indexOf(FENCE, FENCE.length);
  const source = text
    .slice(FENCE.length, end)
    .replace(QUOTED_VALUE, (value) => value.replaceAll('\n', '\n '));
  const refuse = (offset: number, message: string, hint: string): EddError =>
    new EddError('INVALID_FRONTMATTER', message, { file, line: lineAt(source, offset), hint });
  if (!text.startsWith(FENCE)) {
    throw refuse(0, 'The file does not start with frontmatter.', 'Make "---" its very first line.');
  }
  if (end < 0) throw refuse(0, 'The frontmatter is not closed.', 'End it with a line of "---".');

  const yaml: Yaml = requireLazily('yaml');
  const { contents, errors } = yaml.parseDocument(source, { schema: 'failsafe', prettyErrors: false });
  const [error] = errors;
  if (error && text[end - 1] !== '\n') {
    throw refuse(
      source.length,
      'The "---" in this value ends the frontmatter early.',
      'Write it another way.',
    );
  }
  if (error) {
    const hint = 'Put quotes around a value that holds ": " or starts with punctuation.';
    throw refuse(error.pos[0], `The frontmatter is not valid YAML: ${error.message}.`, hint);
  }
  const control = source.search(UNPRINTABLE);
  if (control >= 0) throw refuse(control, 'The frontmatter holds a control character.', 'Remove it.');
  const tab = strayTabIn(source, yaml);
  if (tab >= 0) throw refuse(tab, 'The frontmatter holds a tab.', 'Use spaces.');
  const forbidden = forbiddenIn(contents, source, yaml);
  if (forbidden) throw refuse(forbidden[0], `The standard does not allow ${forbidden[1]}.`, forbidden[2]);
  if (!yaml.isMap(contents)) {
    throw refuse(0, 'The frontmatter has no fields.', 'Give it "name:" and "description:" lines.');
  }
  return new Map(
    contents.items.map(({ key, value }: Pair) => [
      String(key),
      {
        text: yaml.isCollection(value) ? undefined : String(yaml.isScalar(value) ? (value.value ?? '') : ''),
        line: lineAt(source, startOf(key)),
      },
    ]),
  );
}
