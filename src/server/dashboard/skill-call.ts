import { fromProblem } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { truncate } from '../../core/text.ts';
import { openModels } from '../../models/open.ts';
import { toFailure } from '../../runtime/events.ts';
import type { SkillInterface } from '../../skills/contract.ts';
import { generatedProblems } from '../../skills/design/drift.ts';
import { createSkillRunner, type SkillRunner } from '../../skills/runner.ts';
import type { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';
import type { SkillCall } from './wire.ts';

const MAX_PRINTED = 100_000;

/** Loads a skill as it is on disk, in a host that lasts as long as `work`. */
async function withSkill<T>(
  state: SkillsState,
  name: string,
  work: (skill: Skill, runner: SkillRunner) => Promise<T>,
): Promise<T> {
  const skill = state.get(name);
  const drift = generatedProblems(skill).find(({ severity }) => severity === 'error');
  if (drift) throw fromProblem(drift);
  const runner = createSkillRunner({ project: state.project, dependency: (other) => state.get(other) });
  try {
    return await work(skill, runner);
  } finally {
    runner.close();
  }
}

export function describeSkill(state: SkillsState, name: string): Promise<SkillInterface> {
  return withSkill(state, name, (skill, runner) => runner.describe(skill));
}

export function callSkill(
  state: SkillsState,
  name: string,
  input: JsonObject,
  signal: AbortSignal,
): Promise<SkillCall> {
  return withSkill(state, name, async (skill, runner) => {
    const models = openModels(state.project, { purpose: 'work' });
    let printed = '';
    function onLog(text: string): void {
      if (printed.length < MAX_PRINTED) printed = truncate(printed + text, MAX_PRINTED);
    }
    await runner.describe(skill);
    const start = performance.now();
    const result = await runner.run(skill, input, { models: models.get, signal, onLog });
    return {
      ...(result.error ? { error: toFailure(result.error) } : { output: result.output }),
      state: result.state,
      printed,
      duration_ms: performance.now() - start,
      usage: models.usage(),
    };
  });
}
