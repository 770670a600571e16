import { basename, resolve } from 'node:path';
import { type Document, parseDocument } from '../core/documents.ts';
import { EddError, type Problem } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { isRecord } from '../core/json.ts';
import { invalidAt } from '../core/validate.ts';
import type { Case, Evalset } from './case.ts';
import { DEFAULT_THRESHOLDS, misnamedConfig, readConfig } from './config.ts';
import { DIALECTS, dialectOf } from './dialects/index.ts';
import { assignIds, refuseContradictions } from './identity.ts';
import { type Dialect, type ReadOptions, type Source, warn } from './source.ts';
import { inAnySpelling } from './spelling.ts';

export type { ReadOptions } from './source.ts';

const SKILL_KEYS = ['skill', 'skill_name', 'skillName'];

/** The skill that a file names at its top. */
export function skillNamedIn({ value }: Document): { key: string; name: string } | undefined {
  if (!isRecord(value)) return undefined;
  const key = SKILL_KEYS.find((candidate) => typeof value[candidate] === 'string' && value[candidate]);
  return key === undefined ? undefined : { key, name: (value[key] as string).trim() };
}

function settleSkill(source: Source, dialect: Dialect): Source['skill'] {
  const { skill: home, findSkill, root } = source.options;
  const named = skillNamedIn(source.document);
  if (!named) return home;
  const other = findSkill?.(named.name);
  const isHome = (name: string): boolean => name.toLowerCase() === named.name.toLowerCase();
  if (
    home &&
    (other
      ? other.name === home.name || named.name === basename(home.path)
      : [home.name, basename(home.path)].some(isHome))
  )
    return home;
  // A skill at the project's root contains every file, so there the place says less than the name.
  if (!home || (other && home.path === root)) return other ?? { name: named.name };
  const message = `names the skill "${named.name}", but the file is among those of "${home.name}".`;
  const hint = `Move the file, or change the name to "${home.name}".`;
  if (other || dialect.name === 'edd') throw invalidAt(source.document, [named.key], message, { hint });
  warn(source, [named.key], { code: 'SKILL_NAME_DIFFERS', message, hint });
  return home;
}

function unknownDialect({ file, value }: Document): EddError {
  const lists = isRecord(value) ? Object.values(value).filter(Array.isArray) : [];
  const hasOnlyEmptyLists = lists.length > 0 && lists.every((list) => list.length === 0);
  const isEmpty =
    value === null || hasOnlyEmptyLists || (typeof value === 'object' && Object.keys(value).length === 0);
  if (isEmpty) return noCases(file);
  return new EddError('UNKNOWN_DIALECT', 'This is not an evalset in any form that edd reads.', {
    file,
    line: 1,
    hint: `Expected one of:\n${DIALECTS.map(({ name, outline }) => `  ${name}: ${outline}`).join('\n')}`,
  });
}

function noCases(file: string): EddError {
  return new EddError('EMPTY_EVALSET', 'The evalset has no cases.', {
    file,
    line: 1,
    hint: 'Add a case, or delete the file.',
  });
}

/** The config's problems, where it has a say in these cases, and its metrics that can never fail them. */
function settleMetrics(cases: readonly Case[], { config, inputs }: Source): Problem[] {
  const conversations = cases.filter((testCase) => testCase.type === 'conversation');
  if (conversations.length === 0) return [];
  const used = new Set(conversations.flatMap((testCase) => testCase.metrics));
  for (const metric of used) if (metric.type === 'custom') inputs.add(metric.fn.file);
  const idle = (config.metrics ?? []).filter((metric) => !used.has(metric) || metric.threshold === 0);
  const warnings = idle.map(
    ({ name, threshold }): Problem => ({
      severity: 'warning',
      code: 'NOT_CHECKED',
      message: `${name} cannot fail: ${threshold ? 'no case gives it anything to score' : 'its threshold is 0'}.`,
      file: config.file,
    }),
  );
  return [...config.problems, ...warnings];
}

/** Reads an evalset that is already parsed. */
export function toEvalset(
  document: Document,
  options: ReadOptions,
  dialect = dialectOf(document.value),
): Evalset {
  const { file } = document;
  if (!dialect) throw unknownDialect(document);
  const config = readConfig(file, options, dialect.sharesConfig);
  const source: Source = {
    document: inAnySpelling(document),
    options,
    config,
    inputs: new Set(),
    problems: new Map(),
  };
  source.skill = settleSkill(source, dialect);

  const entries = dialect.read(source);
  if (entries.length === 0) throw noCases(file);
  assignIds(entries, document, dialect.name === 'edd');
  refuseContradictions(entries, source.document);

  const cases = entries.map((entry) => entry.testCase);
  if (config.file) source.inputs.add(config.file);
  const configProblems = config.file ? settleMetrics(cases, source) : misnamedConfig(file);
  const { threshold } = config;
  return {
    file,
    dialect: dialect.name,
    skill: source.skill?.name,
    cases,
    thresholds: threshold === undefined ? { ...DEFAULT_THRESHOLDS } : { unit: threshold, trigger: threshold },
    trials: config.trials,
    inputs: [...source.inputs].sort(),
    problems: [...configProblems, ...source.problems.values()],
  };
}

/** Reads an evalset in any dialect, with its config. Throws an `EddError` that names the file and line. */
export function readEvalset(file: string, options: ReadOptions): Evalset {
  const path = resolve(file);
  return toEvalset(parseDocument(readText(path), path), options);
}
