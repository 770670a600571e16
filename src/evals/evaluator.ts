import type { ModelOptions, Models } from '../models/model.ts';
import { openModels } from '../models/open.ts';
import type { Host } from '../skills/host/host.ts';
import { localHost } from '../skills/host/local.ts';
import type { SkillCode } from '../skills/invoke.ts';
import { compileSkill, createSkillRunner, DEFAULT_TIMEOUT_S, type SkillRunner } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';
import type { SkillsState } from '../skills/state.ts';

/** What the runs of one command share: one view of the skills, one cache and budget, one host. */
export interface Evaluator {
  state: SkillsState;
  models: Models;
  runner: SkillRunner;
  /** How long users' code may run for one call. */
  timeoutMs: number;
}

export interface EvaluatorOptions extends Omit<ModelOptions, 'purpose'> {
  /** Seconds that users' code may run for one call. */
  timeout?: number;
  /** A host that was started ahead of time. It is closed like any other. */
  host?: Host;
  /** Gives skills only the assets that they would have once mounted. */
  asMounted?: boolean;
}

async function withMountedAssets(skill: Skill): Promise<SkillCode> {
  const { snapshotSkill } = await import('../skills/snapshot.ts');
  return { ...(await compileSkill(skill)), path: snapshotSkill(skill).path };
}

/** Opens an evaluator for the length of `work`. */
export async function withEvaluator<T>(
  state: SkillsState,
  options: EvaluatorOptions,
  work: (evaluator: Evaluator) => Promise<T>,
): Promise<T> {
  const { project } = state;
  const { timeout = project.config.timeout ?? DEFAULT_TIMEOUT_S, concurrency = project.config.concurrency } =
    options;
  const models = openModels(project, { ...options, purpose: 'eval' });
  const host = options.host ?? localHost(project, concurrency);
  // The first guest boots while the evalsets are read.
  if (state.list().some(({ kind }) => kind === 'function')) host.warmUp();
  const runner = createSkillRunner({
    project,
    host,
    timeout,
    codeOf: options.asMounted ? withMountedAssets : undefined,
    dependency: (name) => state.get(name),
  });
  try {
    return await work({ state, models, runner, timeoutMs: timeout * 1000 });
  } finally {
    host.close();
  }
}
