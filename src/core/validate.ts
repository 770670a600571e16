import * as z from 'zod';
import type { Document, KeyPath } from './documents.ts';
import { EddError } from './errors.ts';
import { didYouMean } from './text.ts';

type Issue = z.core.$ZodIssue;

export function formatPath(path: KeyPath): string {
  const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return steps.join('').replace(/^\./, '');
}

/** An unknown key usually explains a missing one, and the union branch that got furthest is the one meant. */
function mostTelling(issues: readonly Issue[]): Issue {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as Issue);
  if (issue.code !== 'invalid_union') return issue;
  const meant = issue.errors
    .map(mostTelling)
    .filter((inner) => inner.path.length > 0 || inner.code !== 'invalid_type')
    .sort((a, b) => b.path.length - a.path.length)[0];
  if (meant) return { ...meant, path: [...issue.path, ...meant.path] };
  const types = issue.errors.flat().flatMap((inner) => (inner.code === 'invalid_type' ? inner.expected : []));
  const unexplained = issue.message === 'Invalid input' && types.length > 0;
  return unexplained ? { ...issue, message: `expected ${[...new Set(types)].join(' or ')}` } : issue;
}

/** Zod's error map is the only place that sees which keys an object would have accepted. */
function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const [key = ''] = issue.keys;
    const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
    return `unknown key "${key}". ${didYouMean(key, known) ?? ''}`.trim();
  }
  const mistyped = issue.code === 'invalid_type' || issue.code === 'invalid_union';
  return mistyped && issue.input === undefined ? 'is required' : undefined;
}

/** Parses `value`, or says in one line what is wrong with it and where. */
export function check<S extends z.ZodType>(
  schema: S,
  value: unknown,
): { ok: true; value: z.output<S> } | { ok: false; path: KeyPath; reason: string; key?: string } {
  const result = schema.safeParse(value);
  if (result.success) return { ok: true, value: result.data };
  // An error map slows every parse, so only a value known to be wrong pays for it.
  const issue = mostTelling((schema.safeParse(value, { error: explain }).error ?? result.error).issues);
  const key = issue.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
  return { ok: false, path: issue.path, reason: issue.message.replace(/^Invalid input: /, ''), key };
}

/** Compiling a schema takes about as long as this many parses with it, and makes the later ones far quicker. */
const PARSES_BEFORE_COMPILING = 200;
const inUse = new WeakMap<z.ZodType, { parses: number; schema: z.ZodType }>();

function quickest<S extends z.ZodType>(schema: S): S {
  const use = inUse.get(schema) ?? { parses: 0, schema };
  if (use.parses++ === 0) inUse.set(schema, use);
  if (use.parses === PARSES_BEFORE_COMPILING) use.schema = z.compile(schema);
  return use.schema as S;
}

/** Validates a document, or the `part` of it that stands at a path. Errors name file, line and key. */
export function validate<S extends z.ZodType>(
  schema: S,
  document: Document,
  part: { path: KeyPath; value: unknown } = { path: [], value: document.value },
): z.output<S> {
  const result = check(quickest(schema), part.value);
  if (result.ok) return result.value;
  const path = [...part.path, ...result.path];
  throw invalidAt(document, path, result.reason, { key: result.key });
}

/** An error about the value at `path`. With `key`, its line is that of this key of the value. */
export function invalidAt(
  document: Document,
  path: KeyPath,
  reason: string,
  { key, hint }: { key?: string; hint?: string } = {},
): EddError {
  return new EddError('INVALID_FILE', path.length ? `${formatPath(path)}: ${reason}` : reason, {
    file: document.file,
    line: document.lineOf(key === undefined ? path : [...path, key]),
    hint,
  });
}
