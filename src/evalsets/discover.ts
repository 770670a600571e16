import { basename, dirname, join } from 'node:path';
import { groupBy } from '../core/collections.ts';
import type { Document } from '../core/documents.ts';
import { EddError, type Problem, toProblem } from '../core/errors.ts';
import { isFolder } from '../core/files.ts';
import { portablePath } from '../core/paths.ts';
import { didYouMean } from '../core/text.ts';
import { readFolder } from '../core/walk.ts';
import type { Evalset } from './case.ts';
import { skillNamedIn, toEvalset } from './read.ts';
import { candidatesIn, holdsOtherFiles, parseIfEvalset } from './scan.ts';
import type { ReadOptions, SkillRef } from './source.ts';

/** `problems` is about files that could not be read. An evalset that was read carries its own. */
interface FoundEvalsets {
  evalsets: Evalset[];
  problems: Problem[];
}

interface FindOptions extends Pick<ReadOptions, 'configFile' | 'tokenizer'> {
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

/** What one call of `findEvalsets` works with. */
interface Search {
  options: ReadOptions;
  /** By their names, and by their folders' names. */
  skills: Map<string, SkillRef>;
  /** The owner of a shared file that names none. */
  fallback?: SkillRef;
  only?: Set<string>;
}

function unknownSkill(name: string, file: string, { skills }: Search): EddError {
  return new EddError('UNKNOWN_SKILL', `This is for the skill "${name}", but no skill has that name.`, {
    file,
    hint: didYouMean(name, skills.keys()),
  });
}

/** Files in no skill's folder belong to the skill that they name, or that a folder above them is named for. */
function readShared(files: readonly string[], search: Search): FoundEvalsets {
  const { options, skills, fallback, only } = search;
  const unowned: Problem[] = [];
  const found = readAll(files, (document) => {
    const { file } = document;
    const named = skillNamedIn(document)?.name;
    const folders = portablePath(options.root, dirname(file)).split('/').slice(1);
    const owner = [named ?? '', ...folders].map((name) => skills.get(name)).find(Boolean);
    const skill = owner ?? fallback;
    if (only && (owner ? !only.has(owner.name) : named && !skill)) return undefined;
    if (named && !skill) throw unknownSkill(named, file, search);

    const evalset = toEvalset(document, { ...options, skill });
    if (only) {
      const cases = evalset.cases.filter((testCase) => only.has(testCase.skill ?? skill?.name ?? ''));
      return cases.length > 0 ? { ...evalset, cases } : undefined;
    }
    if (evalset.skill || evalset.cases.some((testCase) => testCase.skill)) return evalset;
    unowned.push({
      severity: 'warning',
      code: 'EVALSET_UNOWNED',
      message: 'This evalset is left out, because it does not say which skill it is for.',
      hint: 'Name the skill at its top, or move it to evalsets/<skill>/.',
      file,
    });
    return undefined;
  });
  return { evalsets: found.evalsets, problems: [...found.problems, ...unowned] };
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
  const fallback = skills.length === 1 ? skills[0] : skills.find((skill) => skill.path === root);
  const search: Search = { options, skills: byName, fallback, only };
  const [central, shared] = [join(root, 'evalsets'), join(root, 'evals')];
  const centralFolders = groupBy(foldersIn(central), (name) => byName.get(name));

  const found = skills
    .filter((skill) => !only || only.has(skill.name))
    .flatMap((skill) =>
      [
        ...(centralFolders.get(skill) ?? []).map((name) => join(central, name)),
        ...[join(skill.path, 'tests'), join(skill.path, 'evals')].filter(
          (folder) => folder !== shared && isFolder(folder),
        ),
      ].map((folder) => readEvalsetsIn(folder, { ...options, skill })),
    );
  const sharedFiles = [
    ...(isFolder(central) ? candidatesIn(central, () => true) : []),
    ...(isFolder(shared)
      ? candidatesIn(
          shared,
          (folder) =>
            holdsOtherFiles(folder) && !(dirname(folder) === shared && byName.has(basename(folder))),
        )
      : []),
  ];
  found.push(readShared(sharedFiles, search));
  const strays = (only ? [] : (centralFolders.get(undefined) ?? []))
    .map((name) => join(central, name))
    .filter((folder) => !holdsOtherFiles(folder) && candidatesIn(folder).length > 0)
    .map((folder) => toProblem(unknownSkill(basename(folder), folder, search)));
  return {
    evalsets: found.flatMap(({ evalsets }) => evalsets),
    problems: [...found.flatMap(({ problems }) => problems), ...strays],
  };
}
