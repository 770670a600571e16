import { basename, join } from 'node:path';
import type { Document } from '../core/documents.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import { isFolder } from '../core/files.ts';
import { didYouMean } from '../core/text.ts';
import { readFolder } from '../core/walk.ts';
import type { Evalset } from './case.ts';
import { skillNamedIn, toEvalset } from './read.ts';
import { candidatesIn, parseIfEvalset } from './scan.ts';
import type { ReadOptions, SkillRef } from './source.ts';

/** `problems` is about files that could not be read. An evalset that was read carries its own. */
export interface FoundEvalsets {
  evalsets: Evalset[];
  problems: Problem[];
}

export interface FindOptions extends Pick<ReadOptions, 'configFile' | 'tokenizer'> {
  /** Only these skills' evalsets and problems. */
  only?: Set<string>;
}

function readAll(files: readonly string[], read: (document: Document) => Evalset | undefined): FoundEvalsets {
  const evalsets: Evalset[] = [];
  const failures: { file: string; problem: Problem }[] = [];
  for (const file of files) {
    try {
      const document = parseIfEvalset(file);
      const evalset = document && read(document);
      if (evalset) evalsets.push(evalset);
    } catch (error) {
      failures.push({ file, problem: toProblem(error) });
    }
  }
  const fixtures = new Set(evalsets.flatMap((evalset) => evalset.inputs));
  return {
    evalsets: evalsets.filter(({ file }) => !fixtures.has(file)),
    problems: failures.filter(({ file }) => !fixtures.has(file)).map(({ problem }) => problem),
  };
}

/** The evalsets under a folder that was named by its path. */
export function readEvalsetsIn(folder: string, options: ReadOptions): FoundEvalsets {
  return readAll(candidatesIn(folder), (document) => toEvalset(document, options));
}

function foldersIn(folder: string): string[] {
  if (!isFolder(folder)) return [];
  return readFolder(folder)
    .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(folder, entry.name))))
    .map((entry) => entry.name)
    .sort();
}

/** The evalsets in `evalsets/<skill>/`, `<skill>/tests/`, `<skill>/evals/` and the project's `evals/`. */
export function findEvalsets(
  root: string,
  skills: readonly SkillRef[],
  { only, ...settings }: FindOptions = {},
): FoundEvalsets {
  const byName = new Map([
    ...skills.map((skill) => [basename(skill.path), skill] as const),
    ...skills.map((skill) => [skill.name, skill] as const),
  ]);
  const options: ReadOptions = { root, findSkill: (name) => byName.get(name), ...settings };
  const isWanted = (name: string | undefined): boolean => !only || (name !== undefined && only.has(name));
  const unknownSkill = (file: string, message: string, name?: string): Problem => ({
    severity: 'error',
    code: 'UNKNOWN_SKILL',
    message,
    file,
    hint:
      name === undefined
        ? 'Add "skill" at its top, or move it to evalsets/<skill>/.'
        : didYouMean(name, byName.keys()),
  });
  const found: FoundEvalsets[] = [];
  const strays: Problem[] = [];
  const projectEvals = join(root, 'evals');

  const central = new Map<SkillRef, string[]>();
  for (const name of foldersIn(join(root, 'evalsets'))) {
    const [folder, skill] = [join(root, 'evalsets', name), byName.get(name)];
    if (skill) central.set(skill, [...(central.get(skill) ?? []), folder]);
    else if (!only && !name.startsWith('.') && candidatesIn(folder).length > 0) {
      strays.push(
        unknownSkill(folder, `These evalsets are for "${name}", but no skill has that name.`, name),
      );
    }
  }
  for (const skill of skills) {
    if (!isWanted(skill.name)) continue;
    const own = [join(skill.path, 'tests'), join(skill.path, 'evals')].filter(
      (folder) => folder !== projectEvals && isFolder(folder),
    );
    for (const folder of [...(central.get(skill) ?? []), ...own])
      found.push(readEvalsetsIn(folder, { ...options, skill }));
  }

  if (isFolder(projectEvals)) {
    const fallback = skills.length === 1 ? skills[0] : skills.find((skill) => skill.path === root);
    const read = (document: Document): Evalset | undefined => {
      const named = skillNamedIn(document)?.name;
      const folders = document.file.slice(projectEvals.length).split(/[\\/]/).slice(1, -1);
      const skill = [named, ...folders].map((name) => name && byName.get(name)).find(Boolean) || fallback;
      if (skill && !isWanted(skill.name)) return undefined;
      const evalset = toEvalset(document, { ...options, skill });
      const cases = evalset.cases.filter((testCase) => isWanted(testCase.skill ?? skill?.name));
      if (skill || (named === undefined && evalset.cases.some((testCase) => testCase.skill))) {
        return cases.length > 0 ? { ...evalset, cases } : undefined;
      }
      const message = named
        ? `The evalset is for "${named}", but no skill has that name.`
        : 'The evalset does not say which skill it is for.';
      if (!only) strays.push(unknownSkill(document.file, message, named));
      return undefined;
    };
    found.push(readAll(candidatesIn(projectEvals), read));
  }
  return {
    evalsets: found.flatMap(({ evalsets }) => evalsets),
    problems: [...found.flatMap(({ problems }) => problems), ...strays],
  };
}
