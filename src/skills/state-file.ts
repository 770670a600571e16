import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { readJson } from '../core/documents.ts';
import { EddError } from '../core/errors.ts';
import { isFolder } from '../core/files.ts';
import { portablePath, realPath } from '../core/paths.ts';
import { STATE_FILE } from '../core/project.ts';
import { validate } from '../core/validate.ts';

const hashes = z.record(z.string(), z.string());

const Evidence = z.looseObject({
  promoted_at: z.string(),
  model: z.string().describe('"offline" makes the tier provisional.'),
  model_versions: z.array(z.string()),
  skill: z.string().describe("A hash of the skill's own files."),
  imports: hashes.describe('The files that its code imports, relative to the skill.'),
  evalsets: hashes.describe('Its evalsets, their configs and fixtures, relative to the project.'),
  listing: z.string().describe('A hash of what a model is shown of it.'),
  catalogue: z.string().describe('Which of the catalogues it was tested in.'),
  figures: z.record(z.string(), z.number()),
});

const SkillRecord = z.looseObject({ tier: z.int().min(0).max(3), evidence: Evidence.optional() });

const paths = z.array(z.looseObject({ path: z.string().min(1) })).default([]);

/** `skills_state.json`. */
export const StateFile = z.looseObject({
  version: z.literal(1, 'this edd reads version 1. Upgrade edd.').optional(),
  entries: paths.describe('Folders to search for skills.'),
  inherits: paths.describe('Other state files, whose entries are searched after these.'),
  exclude: z.array(z.string()).default([]),
  skills: z.record(z.string(), SkillRecord).default({}),
  catalogues: z
    .record(z.string(), hashes)
    .default({})
    .describe("Skills that were tested together: each one's listing, by name."),
});

export type Evidence = z.output<typeof Evidence>;
export type SkillRecord = z.output<typeof SkillRecord>;
export type StateData = z.output<typeof StateFile>;

export function readStateFile(file: string): StateData {
  return validate(StateFile, readJson(file));
}

/** The absolute search paths and the excluded names of a state file and of all that it inherits. */
export function flattenState(
  file: string,
  state: StateData,
  chain: readonly string[] = [],
): { paths: string[]; exclude: string[] } {
  const located = ({ path }: { path: string }): string => resolve(dirname(file), path.replaceAll('\\', '/'));
  const lineage = [...chain, file];
  const parents = state.inherits.map((entry) => {
    const target = realPath(located(entry));
    const parent = isFolder(target) ? join(target, STATE_FILE) : target;
    if (lineage.includes(parent)) {
      const cycle = [...lineage, parent].map((step) => portablePath(process.cwd(), step)).join(' -> ');
      throw new EddError('INHERITS_CYCLE', `State files inherit from each other: ${cycle}.`, { file });
    }
    if (!existsSync(parent)) {
      throw new EddError('INHERITS_MISSING', `inherits: "${entry.path}" does not exist.`, { file });
    }
    return flattenState(parent, readStateFile(parent), lineage);
  });
  return {
    paths: [...state.entries.map(located), ...parents.flatMap(({ paths }) => paths)],
    exclude: [...state.exclude, ...parents.flatMap(({ exclude }) => exclude)],
  };
}
