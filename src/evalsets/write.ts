import { dirname, extname, resolve } from 'node:path';
import { parseJson, readJson } from '../core/documents.ts';
import { EddError, toProblem } from '../core/errors.ts';
import { isFile, writeAtomic } from '../core/files.ts';
import { isRecord, prettyJson, sortedKeys } from '../core/json.ts';
import { validate } from '../core/validate.ts';
import type { CaseKind } from './case.ts';
import { DEFAULT_THRESHOLDS } from './config.ts';
import { edd } from './dialects/edd.ts';
import { dialectOf } from './dialects/index.ts';
import { type CaseInput, EvalsetHead } from './form.ts';
import { foldQuery } from './identity.ts';
import { toEvalset } from './read.ts';

export { configPathOf } from './config.ts';

export function defaultConfig(kind: CaseKind): { threshold_accuracy: number } {
  return { threshold_accuracy: DEFAULT_THRESHOLDS[kind] };
}

/** Equal for two cases that ask the same thing, whatever they expect. */
export function questionOf(form: CaseInput): string {
  if ('query' in form) return foldQuery(form.query);
  if ('input' in form) return JSON.stringify([form.input, form.state ?? {}], sortedKeys);
  const prompts = (form.turns ?? [form.prompt]).map((turn) =>
    typeof turn === 'object' ? turn.prompt : turn,
  );
  return JSON.stringify([prompts, form.state ?? {}, form.files, form.mock], sortedKeys);
}

/** A case that was filled in, but still has its `todo`, is the user's work. */
function isPlaceholder({ todo, ...form }: CaseInput): boolean {
  const blank = 'query' in form ? form.query : (form.expect ?? 'TODO');
  return todo !== undefined && typeof blank === 'string' && blank.startsWith('TODO');
}

/** A placeholder gives way to a real case of its own sort. */
function sortOf(form: CaseInput): string {
  return 'query' in form ? `trigger ${form.should_trigger}` : 'unit';
}

/** Each case is read alone, since a repeat among them is dropped and not refused. */
function checkCase(form: CaseInput, index: number, file: string): void {
  try {
    toEvalset(parseJson(JSON.stringify({ cases: [form] }), file), { root: dirname(file) }, edd);
  } catch (error) {
    const { message, hint } = toProblem(error);
    if (!message.startsWith('cases[0]')) throw error;
    throw new EddError('INVALID_CASE', message.replace('cases[0]', `Nothing was saved. cases[${index}]`), {
      file,
      hint,
      cause: error,
    });
  }
}

function readOwnForm(file: string): { cases: CaseInput[] } | undefined {
  const refusal = new EddError(
    'NOT_EDD_FORM',
    "Cases can be added only to a JSON evalset in edd's own form.",
    {
      file,
      hint: 'Save them to a new file, such as more.evalset.json.',
    },
  );
  if (extname(file).toLowerCase() !== '.json') throw refusal;
  if (!isFile(file)) return undefined;
  const document = readJson(file);
  if (!isRecord(document.value) || dialectOf(document.value) !== edd) throw refusal;
  if (validate(EvalsetHead, document).cases.length > 0) toEvalset(document, { root: dirname(file) });
  return document.value as { cases: CaseInput[] };
}

/**
 * The text of an evalset of edd's own form with `cases` added, and those of them that are new. The file need
 * not exist. A case whose id is taken gets a number after it. It throws unless all of the result is valid.
 */
export function withCases(
  file: string,
  skill: string | undefined,
  cases: readonly CaseInput[],
): { text: string; added: CaseInput[] } {
  const path = resolve(file);
  const evalset = readOwnForm(path) ?? { version: 1, skill, cases: [] };
  for (const [index, form] of cases.entries()) checkCase(form, index, path);

  const replaced = new Set(cases.filter((form) => !form.todo && !form.review).map(sortOf));
  const kept = evalset.cases.filter((form) => !(isPlaceholder(form) && replaced.has(sortOf(form))));
  const asked = new Set(kept.map(questionOf));
  const ids = new Set(kept.map((form) => String(form.id)));
  const added: CaseInput[] = [];
  for (const form of cases) {
    const question = questionOf(form);
    if (asked.has(question)) continue;
    asked.add(question);
    let { id } = form;
    for (let copy = 2; id !== undefined && ids.has(String(id)); copy++) id = `${form.id}-${copy}`;
    ids.add(String(id));
    added.push(id === form.id ? form : { ...form, id });
  }
  return { text: prettyJson({ ...evalset, cases: [...kept, ...added] }), added };
}

/** Writes `withCases`, and returns the cases that were new. */
export function saveCases(file: string, skill: string | undefined, cases: readonly CaseInput[]): CaseInput[] {
  const { text, added } = withCases(file, skill, cases);
  if (added.length > 0) writeAtomic(file, text);
  return added;
}
