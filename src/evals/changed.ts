import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { hashListing, listSkill } from '../agents/catalogue.ts';
import { EddError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { portablePath, realPath } from '../core/paths.ts';
import { parseSkillDocument } from '../skills/frontmatter.ts';
import { EVALSET_FOLDERS } from '../skills/layout.ts';
import { codeFilesOf, compileSkill, createSkillRunner } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';
import type { Evaluator } from './evaluator.ts';
import { type Plan, untestedProblem } from './plan.ts';
import { touchedBy } from './touched.ts';

const SKILL_FILE = /[\\/](skill\.md|scripts[\\/]index\.ts)$/i;

function git(folder: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return status === 0 ? stdout : undefined;
}

/** The files that differ from where this branch left `ref`, uncommitted and new ones included. */
function changesSince(
  folder: string,
  ref: string,
): { files: Set<string>; before(file: string): string | undefined } {
  const top = git(folder, 'rev-parse', '--show-toplevel')?.trim();
  if (!top)
    throw new EddError('NOT_A_REPOSITORY', '--changed needs git, and a project inside a git repository.');
  const base = git(top, 'merge-base', '--end-of-options', ref, 'HEAD')?.trim();
  const edited = base && git(top, 'diff', '--name-only', '--no-renames', '-z', base, '--');
  const added = git(top, 'ls-files', '--others', '--exclude-standard', '-z');
  if (!base || edited === undefined || added === undefined) {
    throw new EddError('UNKNOWN_REF', `git finds no commit that "${ref}" shares with HEAD.`, {
      hint: 'In CI, fetch the history first: fetch-depth: 0 on GitHub.',
    });
  }
  return {
    files: new Set(`${edited}${added}`.split('\0').flatMap((path) => (path ? [join(top, path)] : []))),
    before: (file) =>
      git(top, 'show', `${base}:${portablePath(top, file)}`)
        ?.replace(/^\uFEFF/, '')
        .replaceAll('\r\n', '\n'),
  };
}

/** What decides which skills there are. Tiers and evidence do not. */
function searchSettings(stateText: string | undefined): string {
  try {
    const { entries, inherits = [], exclude = [] } = JSON.parse(stateText ?? '');
    return JSON.stringify([entries, inherits, exclude]);
  } catch {
    return '';
  }
}

/** Narrows a plan to the cases that were touched since a git ref. */
export async function narrowToChanged(plan: Plan, evaluator: Evaluator, ref: string): Promise<Plan> {
  const { state } = evaluator;
  const { project } = state;
  const { files, before } = changesSince(project.root, ref);

  async function listingBefore(skill: Skill): Promise<string | undefined> {
    const { name, documentFile } = skill;
    const document =
      documentFile === undefined
        ? undefined
        : parseSkillDocument(before(realPath(documentFile)) ?? '', documentFile).fields;
    if (document && String(document.name ?? name).trim() !== name) return undefined;
    if (skill.kind === 'instruction')
      return hashListing({ name, description: String(document?.description).trim() });
    const edited = (await codeFilesOf(skill)).filter((file) => files.has(file));
    const overlay = Object.fromEntries(edited.map((file) => [file, before(file) ?? '']));
    const old = createSkillRunner({
      project,
      dependency: (other) => state.get(other),
      codeOf: () => compileSkill(skill, overlay),
    });
    return listSkill(skill, old).then(hashListing).finally(old.close);
  }

  const deleted = [...files].filter((file) => !existsSync(file));
  const stateBefore = files.has(state.file) ? before(state.file) : undefined;
  const catalogueChanged =
    deleted.some((file) => SKILL_FILE.test(file)) ||
    (stateBefore !== undefined &&
      searchSettings(stateBefore) !==
        searchSettings(existsSync(state.file) ? readText(state.file) : undefined));
  const { skills, cases } = await touchedBy({ files, catalogueChanged, listingBefore }, plan, evaluator);

  // A gate that passed a changed skill for want of cases would be a false verdict.
  const lostEvalset = ({ name, path }: Skill): boolean => {
    const folders = [
      join(project.root, 'evalsets', name),
      ...EVALSET_FOLDERS.map((folder) => join(path, folder)),
    ];
    return deleted.some((file) => folders.some((folder) => file.startsWith(folder + sep)));
  };
  const untested = plan.untested.filter((skill) => skills.has(skill) || lostEvalset(skill));
  const sources = new Set(cases.map(({ source }) => source));
  const idle = new Set(plan.cases.flatMap(({ source }) => (sources.has(source) ? [] : [source])));
  const irrelevant = new Set([...idle].flatMap((source) => source.problems));
  const problems = plan.problems.filter(
    (problem) => problem.code !== 'NO_EVALSET' && !irrelevant.has(problem),
  );
  return {
    ...plan,
    cases,
    changedSince: ref,
    problems: [...problems, ...untestedProblem(untested, 'error')],
  };
}
