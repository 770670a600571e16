// Which cases an edit can affect, for --watch and --changed.
import { dirname, join, relative } from 'node:path';
import { dependentsOf, hashListing, listSkill } from '../agents/catalogue.ts';
import { isFile, readBytes } from '../core/files.ts';
import { realPath } from '../core/paths.ts';
import { CONFIG_FILE, type Project } from '../core/project.ts';
import type { Evalset } from '../evalsets/case.ts';
import { possibleConfigsOf } from '../evalsets/config.ts';
import { liesIn } from '../skills/fingerprint.ts';
import { codeFilesOf, importsOf } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';
import type { Evaluator } from './evaluator.ts';
import type { Plan, PlannedCase } from './plan.ts';

export interface Edit {
  /** Absolute. They need not exist any more. */
  files: ReadonlySet<string>;
  /** Whether a skill has left the catalogue, or one that was not edited has joined it. */
  catalogueChanged: boolean;
  /** The hash of a skill's listing before the edit, if it had one. */
  listingBefore(skill: Skill): Promise<string | undefined> | string | undefined;
}

const AFFECT_EVERYTHING = [CONFIG_FILE, '.env', 'package-lock.json', 'pnpm-lock.yaml', 'yarn.lock'];

export function projectWideFiles({ root }: Project): string[] {
  return AFFECT_EVERYTHING.map((name) => join(root, name));
}

/** An evalset, its config and fixtures, and all that its custom checks import. `broken` if one does not compile. */
export async function evalsetFiles(
  { file, inputs }: Evalset,
  project: Project,
): Promise<{ files: string[]; broken: boolean }> {
  const modules = inputs.filter((input) => /\.[cm]?ts$/.test(input));
  const imports = await Promise.all(modules.map((module) => importsOf(module, project)));
  return {
    files: [file, ...inputs, ...imports.flatMap((each) => each ?? [])],
    broken: imports.includes(undefined),
  };
}

/** The skills in whose folders these files lie, reached by a link or not. */
function skillsHolding(files: Iterable<string>, skills: readonly Skill[]): Set<Skill> {
  const byFolder = new Map(
    skills.flatMap((skill) => [[skill.path, skill] as const, [realPath(skill.path), skill] as const]),
  );
  const holding = new Set<Skill>();
  for (const file of files) {
    for (let folder = file; dirname(folder) !== folder; folder = dirname(folder)) {
      const skill = byFolder.get(folder);
      if (skill && liesIn(skill, join(skill.path, relative(folder, file)))) holding.add(skill);
    }
  }
  return holding;
}

async function keep<T>(items: Iterable<T>, test: (item: T) => Promise<boolean>): Promise<Set<T>> {
  const all = [...items];
  const verdicts = await Promise.all(all.map(test));
  return new Set(all.filter((_, index) => verdicts[index]));
}

/** The edited skills, and the cases whose verdict may now differ. */
export async function touchedBy(
  edit: Edit,
  plan: Plan,
  { state, runner }: Evaluator,
): Promise<{ skills: Set<Skill>; cases: PlannedCase[] }> {
  const { project } = state;
  const anyEdited = (paths: readonly string[]): boolean => paths.some((path) => edit.files.has(path));
  const holding = skillsHolding(edit.files, plan.skills);
  // What code that does not compile would import is unknown, so any edit may be what broke it.
  const skills = await keep(plan.skills, async (skill) => {
    const imports = skill.kind === 'function' ? await importsOf(skill.entryFile, project) : [];
    return (
      holding.has(skill) || !imports || anyEdited([...imports, realPath(skill.documentFile ?? skill.path)])
    );
  });
  if (anyEdited(projectWideFiles(project))) return { skills, cases: plan.cases };

  const sources = new Set(plan.cases.map(({ source }) => source));
  const evalsets = await keep(sources, async (source) => {
    const { files, broken } = await evalsetFiles(source, project);
    return broken || anyEdited([...files, ...possibleConfigsOf(source.file)]);
  });
  const relisted = await keep(
    skills,
    async (skill) => hashListing(await listSkill(skill, runner)) !== (await edit.listingBefore(skill)),
  );
  const routingChanged = edit.catalogueChanged || relisted.size > 0;

  const affected = new Set([...skills].map(({ name }) => name));
  if (affected.size > 0) {
    const callers = await keep(plan.skills, mayCallOthers);
    const listings = await Promise.all([...callers].map((skill) => listSkill(skill, runner)));
    for (const caller of dependentsOf(affected, listings)) affected.add(caller);
  }

  const cases = plan.cases.filter(({ skill, source, testCase: { type } }) => {
    if (evalsets.has(source)) return true;
    if (type === 'trigger') return routingChanged;
    return (
      affected.has(skill ?? '') ||
      (type === 'conversation' && (routingChanged || (skill === null && affected.size > 0)))
    );
  });
  return { skills, cases };
}

/** Reading is far quicker than loading every skill to ask. */
async function mayCallOthers(skill: Skill): Promise<boolean> {
  return (await codeFilesOf(skill)).some(
    (file) => isFile(file) && /dependencies(?!"?:\s*\[\s*\])/.test(readBytes(file).toString()),
  );
}
