import { basename, resolve } from 'node:path';
import { type Document, parseDocument } from '../core/documents.ts';
import { EddError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { isRecord } from '../core/json.ts';
import { invalidAt } from '../core/validate.ts';
import type { Evalset } from './case.ts';
import { DEFAULT_THRESHOLDS, readConfig } from './config.ts';
import { DIALECTS, dialectOf } from './dialects/index.ts';
import { assignIds, refuseContradictions } from './identity.ts';
import { type Dialect, type ReadOptions, report, type Source } from './source.ts';

export type { ReadOptions, SkillRef } from './source.ts';

const SKILL_KEYS = ['skill', 'skill_name', 'skillName'];

/** The skill that a file names at its top. */
export function skillNamedIn({ value }: Document): { key: string; name: string } | undefined {
  if (!isRecord(value)) return undefined;
  const key = SKILL_KEYS.find((candidate) => typeof value[candidate] === 'string' && value[candidate]);
  return key === undefined ? undefined : { key, name: value[key] as string };
}

function settleSkill(source: Source, dialect: Dialect): Source['skill'] {
  const { skill: home, findSkill, root } = source.options;
  const named = skillNamedIn(source.document);
  if (!named) return home;
  if (home && (named.name === home.name || named.name === basename(home.path))) return home;
  const other = findSkill?.(named.name);
  // A skill at the project's root contains every file, so there the place says less than the name.
  if (!home || (other && home.path === root)) return other ?? { name: named.name };
  const message = `names the skill "${named.name}", but the file is among those of "${home.name}".`;
  const hint = `Move the file, or change the name to "${home.name}".`;
  if (other || dialect.name === 'edd') throw invalidAt(source.document, [named.key], message, { hint });
  report(source, [named.key], { severity: 'warning', code: 'SKILL_NAME_DIFFERS', message, hint });
  return home;
}

function unknownDialect({ file, value }: Document): EddError {
  const isEmpty = value === null || (typeof value === 'object' && Object.keys(value).length === 0);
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

/** Reads an evalset that is already parsed. */
export function toEvalset(document: Document, options: ReadOptions): Evalset {
  const { file } = document;
  const dialect = dialectOf(document.value);
  if (!dialect) throw unknownDialect(document);
  const config = readConfig(file, options, dialect.sharesConfig);
  const source: Source = { document, options, config, inputs: new Set(), problems: [] };
  source.skill = settleSkill(source, dialect);

  const entries = dialect.read(source);
  if (entries.length === 0) throw noCases(file);
  assignIds(entries, document);
  refuseContradictions(entries, document);

  const cases = entries.map((entry) => entry.testCase);
  if (config.file) source.inputs.add(config.file);
  if (config.criteria && cases.some(({ type }) => type === 'conversation')) {
    source.problems.push(...config.criteria.problems);
    for (const metric of config.criteria.metrics)
      if (metric.type === 'custom') source.inputs.add(metric.fn.file);
  }
  const { threshold } = config;
  return {
    file,
    dialect: dialect.name,
    skill: source.skill?.name,
    cases,
    thresholds: threshold === undefined ? { ...DEFAULT_THRESHOLDS } : { unit: threshold, trigger: threshold },
    trials: config.trials,
    inputs: [...source.inputs].sort(),
    problems: source.problems,
  };
}

/** Reads an evalset in any dialect, with its config. Throws an `EddError` that names the file and line. */
export function readEvalset(file: string, options: ReadOptions): Evalset {
  const path = resolve(file);
  return toEvalset(parseDocument(readText(path), path), options);
}
