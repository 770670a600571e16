import { EddError, messageOf } from './errors.ts';
import { readText } from './files.ts';
import { requireLazily } from './package.ts';

export type KeyPath = readonly PropertyKey[];

/** A parsed file that can still say where each value stood. */
export interface Document {
  file: string;
  value: unknown;
  /** The line of the value at `path`, or of its nearest parent. Slow: for error messages only. */
  lineOf(path: KeyPath): number | undefined;
}

const jsonc = (): typeof import('jsonc-parser') => requireLazily('jsonc-parser');
const yaml = (): typeof import('yaml') => requireLazily('yaml');

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function nearestLine(text: string, path: KeyPath, offsetOf: (path: KeyPath) => number | undefined): number {
  for (let depth = path.length; depth > 0; depth--) {
    const offset = offsetOf(path.slice(0, depth));
    if (offset !== undefined) return lineAt(text, offset);
  }
  return 1;
}

function jsonSyntaxError(text: string, file: string, firstLine: number, cause: unknown): EddError {
  const errors: import('jsonc-parser').ParseError[] = [];
  jsonc().parse(text, errors, { disallowComments: true });
  const [first] = errors;
  const reason = first
    ? jsonc()
        .printParseErrorCode(first.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()
    : messageOf(cause);
  return new EddError('INVALID_JSON', text.trim() ? `Not valid JSON: ${reason}.` : 'The file is empty.', {
    file,
    line: firstLine - 1 + lineAt(text, first?.offset ?? 0),
    hint: text.trim() ? 'JSON takes straight double quotes, and no comments or trailing commas.' : undefined,
    cause,
  });
}

/** `firstLine` is where `text` starts in `file`, when it is only a part of it. */
export function parseJson(text: string, file: string, firstLine = 1): Document {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw jsonSyntaxError(text, file, firstLine, cause);
  }
  let tree: import('jsonc-parser').Node | undefined;
  const offsetOf = (path: KeyPath): number | undefined => {
    tree ??= jsonc().parseTree(text);
    return tree && jsonc().findNodeAtLocation(tree, path as (string | number)[])?.offset;
  };
  return { file, value, lineOf: (path) => firstLine - 1 + nearestLine(text, path, offsetOf) };
}

export function parseYaml(text: string, file: string, firstLine = 1): Document {
  const parsed = yaml().parseDocument(text, { prettyErrors: false });
  const invalid = (reason: string, offset: number): EddError =>
    new EddError('INVALID_YAML', `Not valid YAML: ${reason}.`, {
      file,
      line: firstLine - 1 + lineAt(text, offset),
    });
  const [error] = parsed.errors;
  if (error) throw invalid(error.message, error.pos[0]);
  const offsetOf = (path: KeyPath): number | undefined =>
    (parsed.getIn(path, true) as import('yaml').Node | undefined)?.range?.[0];
  try {
    return {
      file,
      value: parsed.toJS(),
      lineOf: (path) => firstLine - 1 + nearestLine(text, path, offsetOf),
    };
  } catch (cause) {
    throw invalid(messageOf(cause), 0);
  }
}

export function readJson(file: string): Document {
  return parseJson(readText(file), file);
}
