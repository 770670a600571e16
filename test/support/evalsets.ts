import { expect } from 'vitest';
import { type EddError, isEddError } from '../../src/core/errors.ts';
import { type ReadOptions, readEvalset } from '../../src/evalsets/read.ts';
import { type Files, tempProject } from './project.ts';

/** Reads the first of `files`. With `skill`, as found in the folder of the skill `skills/<skill>`. */
export function readFirst(files: Files, skill?: string, options: Partial<ReadOptions> = {}) {
  const project = tempProject(files);
  const home = skill ? { name: skill, path: project.path('skills', skill) } : undefined;
  const file = project.path(Object.keys(files)[0] as string);
  return { ...readEvalset(file, { root: project.root, skill: home, ...options }), path: project.path };
}

/** The `EddError` that `work` must throw. */
export function refusalOf(work: () => unknown): EddError {
  try {
    work();
  } catch (error) {
    if (isEddError(error)) return error;
    throw error;
  }
  return expect.unreachable('It was not refused.');
}
