import { extname } from 'node:path';
import { once } from './collections.ts';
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

type JsonNode = import('jsonc-parser').Node;

/** Far above real files, and far below what overflows the stack of code that walks a value. */
const MAX_DEPTH = 100;

/** Parsing YAML takes about a hundred times the file's size in memory. */
const MAX_YAML_MIB = 10;

const jsonc = (): typeof import('jsonc-parser') => requireLazily('jsonc-parser');
const quickYaml = (): typeof import('js-yaml') => requireLazily('js-yaml');
const yaml = (): typeof import('yaml') => requireLazily('yaml');

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

function nearestLine(text: string, path: KeyPath, offsetOf: (path: KeyPath) => number | undefined): number {
  for (let depth = path.length; depth > 0; depth--) {
    const offset = offsetOf(path.slice(0, depth));
    if (offset !== undefined) return lineAt(text, offset);
  }
  return 1;
}

function tooDeep(file: string, line: number): EddError {
  return new EddError('TOO_DEEP', `Values are nested more than ${MAX_DEPTH} deep.`, { file, line });
}

/** Counts the keys of every object in `value`. Past the nesting limit, which a cycle reaches too, it is Infinity. */
function countKeys(value: unknown, depth = 1): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > MAX_DEPTH) return Infinity;
  const items = Array.isArray(value) ? value : Object.values(value);
  let count = items === value ? 0 : items.length;
  for (let i = 0; i < items.length && count < Infinity; i++) count += countKeys(items[i], depth + 1);
  return count;
}

/** At least as many as the keys that a JSON text spells out. */
function countKeyEnds(text: string): number {
  const keyEnd = /(?<![^\\]\\)"\s*:/g;
  let count = 0;
  while (keyEnd.test(text)) count++;
  return count;
}

/** The first key that `JSON.parse` lets overwrite another value. */
function findRepeatedKey(node: JsonNode | undefined, text: string): JsonNode | undefined {
  const seen = new Map<string, string>();
  for (const child of node?.children ?? []) {
    if (child.type === 'property') {
      const [key, value] = child.children as [JsonNode, JsonNode];
      const written = text.slice(value.offset, value.offset + value.length);
      if ((seen.get(key.value) ?? written) !== written) return key;
      seen.set(key.value, written);
    }
    const inner = child.children && findRepeatedKey(child, text);
    if (inner) return inner;
  }
  return undefined;
}

/** Where `text` first stops being JSON, or first nests too deep to say. */
function jsonFault(text: string, file: string, firstLine: number): EddError | undefined {
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number): void => {
    if (++depth > MAX_DEPTH) throw tooDeep(file, firstLine + line);
  };
  const leave = (): void => void depth--;
  const onError = (code: number, _offset: number, _length: number, line: number): never => {
    const reason = jsonc()
      .printParseErrorCode(code)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new EddError('INVALID_JSON', `Not valid JSON: ${reason}.`, {
      file,
      line: firstLine + line,
      hint: /^\s*```/.test(text)
        ? 'Remove the Markdown fence around it.'
        : /^<{7} /m.test(text)
          ? 'It has the markers of a merge conflict. Resolve that first.'
          : 'JSON takes straight double quotes, and no comments or trailing commas.',
    });
  };
  try {
    const visitor = {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError,
    };
    jsonc().visit(text, visitor, { disallowComments: true });
    return undefined;
  } catch (fault) {
    return fault as EddError;
  }
}

/** `firstLine` is where `text` starts in `file`, when it is only a part of it. */
export function parseJson(text: string, file: string, firstLine = 1): Document {
  const place = { file, line: firstLine };
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    if (!text.trim()) throw new EddError('INVALID_JSON', 'The file is empty.', place);
    throw (
      jsonFault(text, file, firstLine) ??
      new EddError('INVALID_JSON', `Not valid JSON: ${messageOf(cause)}.`, place)
    );
  }
  let parsed: JsonNode | undefined;
  const tree = (): JsonNode => (parsed ??= jsonc().parseTree(text) as JsonNode);

  const keys = countKeys(value);
  if (keys !== countKeyEnds(text)) {
    const fault = jsonFault(text, file, firstLine);
    if (fault) throw fault;
    const repeated = findRepeatedKey(tree(), text);
    if (repeated) {
      throw new EddError(
        'DUPLICATE_KEY',
        `"${repeated.value}" is given twice, so its first value would be lost.`,
        {
          file,
          line: firstLine - 1 + lineAt(text, repeated.offset),
          hint: 'Keep one of them, or put both values in one list.',
        },
      );
    }
  }
  const offsetOf = (path: KeyPath): number | undefined =>
    jsonc().findNodeAtLocation(tree(), path as (string | number)[])?.offset;
  return { file, value, lineOf: (path) => firstLine - 1 + nearestLine(text, path, offsetOf) };
}

/** A list with a value for each line. Blank lines and lines that start with `//` or `#` hold none. */
function parseJsonLines(text: string, file: string): Document {
  // A whole JSON list, saved under this extension.
  if (/^\s*\[/.test(text)) return parseJson(text, file);
  const value: unknown[] = [];
  const lines: number[] = [];
  text.split(/[\r\n]/).forEach((line, index) => {
    if (/^\s*($|\/\/|#)/.test(line)) return;
    value.push(parseJson(line, file, index + 1).value);
    lines.push(index + 1);
  });
  return { file, value, lineOf: ([index]) => lines[index as number] ?? 1 };
}

/** js-yaml is several times quicker. `yaml` says better what is wrong and where, and bounds what aliases expand to. */
export function parseYaml(text: string, file: string, firstLine = 1): Document {
  if (text.length > MAX_YAML_MIB * 2 ** 20) {
    throw new EddError('TOO_LARGE', `YAML is read up to ${MAX_YAML_MIB} MiB.`, {
      file,
      hint: 'Split the file, or save it as JSON.',
    });
  }
  const tree = once(() => yaml().parseDocument(text, { prettyErrors: false, logLevel: 'error' }));
  const invalid = (reason: string, offset: number): EddError =>
    new EddError('INVALID_YAML', `Not valid YAML: ${reason}.`, {
      file,
      line: firstLine - 1 + lineAt(text, offset),
    });

  function readCarefully(): unknown {
    const [error] = tree().errors;
    if (error) throw invalid(error.message, error.pos[0]);
    try {
      return tree().toJS();
    } catch (cause) {
      throw invalid(messageOf(cause), 0);
    }
  }

  let value: unknown;
  try {
    value = quickYaml().load(text, { maxAliases: 0 });
  } catch {
    value = readCarefully();
  }
  if (countKeys(value) === Infinity) throw tooDeep(file, firstLine);
  const offsetOf = (path: KeyPath): number | undefined =>
    (tree().getIn(path, true) as import('yaml').Node | undefined)?.range?.[0];
  return { file, value, lineOf: (path) => firstLine - 1 + nearestLine(text, path, offsetOf) };
}

export function readJson(file: string): Document {
  return parseJson(readText(file), file);
}

/** JSON, JSON Lines or YAML, as the file's extension says. */
export function parseDocument(text: string, file: string): Document {
  const extension = extname(file).toLowerCase();
  if (extension === '.yaml' || extension === '.yml') return parseYaml(text, file);
  return extension === '.jsonl' || extension === '.ndjson'
    ? parseJsonLines(text, file)
    : parseJson(text, file);
}
