// Runs a draft. Nobody has read its code, so it runs nowhere but in the sandbox.
import { join } from 'node:path';
import { EddError } from '../../core/errors.ts';
import { isInside, realPath } from '../../core/paths.ts';
import type { Plan } from '../../evals/plan.ts';
import type { CaseResult, RunReport } from '../../evals/results.ts';
import { type RunOptions, runPlan } from '../../evals/run.ts';
import type { Models } from '../../models/model.ts';
import { inspectGenerated } from '../../skills/design/drift.ts';
import { createHost } from '../../skills/host/host.ts';
import type { SkillCode } from '../../skills/invoke.ts';
import { EVALSET_FOLDERS } from '../../skills/layout.ts';
import { codeFilesOf, compileSkill, createSkillRunner, DEFAULT_TIMEOUT_S } from '../../skills/runner.ts';
import { sandboxChannel } from '../../skills/sandbox/channel.ts';
import type { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';
import type { Division } from './hold-back.ts';
import { joinReports } from './report.ts';
import type { Stage } from './stage.ts';

export interface TrialOptions extends Pick<RunOptions, 'trials' | 'judge' | 'signal' | 'rerunFlags'> {
  timeout?: number;
}

export interface Trial {
  report: RunReport;
  /** Of the shown cases only. */
  failures: CaseResult[];
  heldFailures: number;
}

/** The compiler works outside the sandbox, so an import could carry in the held-back cases, or any other file. */
async function compileWithin(stage: Stage, draft: Skill): Promise<SkillCode> {
  const path = realPath(stage.path);
  const isAllowed = (file: string): boolean =>
    isInside(realPath(stage.folder), file) &&
    !EVALSET_FOLDERS.some((folder) => isInside(join(path, folder).toLowerCase(), file.toLowerCase()));
  if ((await codeFilesOf(draft)).map(realPath).every(isAllowed)) return compileSkill(draft);
  throw new EddError('PATH_OUTSIDE', 'It imports an evalset, or a file outside the skill.');
}

/** The assets of the skills that the draft calls, directly or not. */
function calledAssets(draft: Skill, state: SkillsState): string[] {
  const reached = new Set([draft]);
  for (const skill of reached) {
    const names = inspectGenerated(skill).design?.dependencies ?? [];
    for (const other of names.flatMap((name) => state.find(name) ?? [])) reached.add(other);
  }
  return [...reached].slice(1).map(({ assetsDir }) => assetsDir);
}

/**
 * Evaluates the draft among the project's skills. Each trial has a sandbox of its own and runs the shown cases
 * first, so the code cannot remember a held-back input and put it in a failure that the model will read.
 */
export async function tryDraft(
  { state, models }: { state: SkillsState; models: Models },
  stage: Stage,
  { shown, held }: Division,
  options: TrialOptions,
): Promise<Trial> {
  const { project } = state;
  const {
    timeout = project.config.timeout ?? DEFAULT_TIMEOUT_S,
    signal,
    trials,
    judge,
    rerunFlags,
  } = options;
  const draft = stage.skill();
  const skills = [draft, ...state.list().filter(({ name }) => name !== draft.name)];
  const plan: Plan = { cases: [...shown, ...held], skills, untested: [], unreadable: [], problems: [] };
  const host = createHost(
    await sandboxChannel(project, { readable: [draft.path, ...calledAssets(draft, state)] }),
  );
  const runner = createSkillRunner({
    project,
    host,
    timeout,
    dependency: (name) => (name === draft.name ? draft : state.get(name)),
    codeOf: (skill) => (skill === draft ? compileWithin(stage, draft) : compileSkill(skill)),
  });
  async function run(cases: Plan['cases']): Promise<RunReport> {
    const evaluator = { state, models, runner, timeoutMs: timeout * 1000 };
    const report = await runPlan({ ...plan, cases }, evaluator, { signal, trials, judge, rerunFlags });
    signal?.throwIfAborted();
    return report;
  }
  try {
    const open = await run(shown);
    const closed = held.length > 0 ? await run(held) : undefined;
    return {
      report: joinReports(closed ? [open, closed] : [open]),
      failures: open.cases.filter(({ status }) => status === 'failed'),
      heldFailures: closed?.summary.failed ?? 0,
    };
  } finally {
    host.close();
  }
}
