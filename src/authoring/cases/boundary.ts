import { join } from 'node:path';
import { EddError, type Problem } from '../../core/errors.ts';
import { writeAtomic } from '../../core/files.ts';
import { hash } from '../../core/hash.ts';
import type { JsonObject } from '../../core/json.ts';
import { dataDir } from '../../core/project.ts';
import { renderTemplate } from '../../core/templates.ts';
import type { Evaluator } from '../../evals/evaluator.ts';
import type { DirectCase } from '../../evalsets/case.ts';
import type { DirectCaseInput } from '../../evalsets/form.ts';
import { questionOf } from '../../evalsets/write.ts';
import type { RunOptions, SkillRunner } from '../../skills/runner.ts';
import type { Skill } from '../../skills/skill.ts';
import { type Edge, edgesOf, type Shape, sampleOf } from './edges.ts';

const MAX_RECORDED_OUTPUT = 4000;

/** A boundary case is free: a skill that turns out to ask a model gets no answer, and its output is not recorded. */
function withoutModel(signal?: AbortSignal): RunOptions & { asked: boolean } {
  const options = {
    signal,
    asked: false,
    models: () => ({
      id: 'offline',
      generate(): Promise<never> {
        options.asked = true;
        return Promise.reject(new EddError('OFFLINE', 'No model is at hand.', { incomplete: true }));
      },
    }),
  };
  return options;
}

/**
 * Puts inputs to the skill's own `Input`, without calling the skill. JSON Schema does not show coercions or
 * refinements, so by itself it would call some inputs refused that would really run.
 */
async function faultedParameters(
  skill: Skill,
  inputs: JsonObject[],
  runner: SkillRunner,
  signal?: AbortSignal,
): Promise<(string | null)[]> {
  const file = join(dataDir(skill.project, 'probes'), `${hash(skill.entryFile)}.ts`);
  writeAtomic(file, renderTemplate('authoring/probe.ts', { entry: skill.entryFile }), { durable: false });
  return (await runner.callFunction({ file, export: 'default' }, inputs, withoutModel(signal))) as string[];
}

async function todaysResult(
  skill: Skill,
  input: JsonObject,
  runner: SkillRunner,
  signal?: AbortSignal,
): Promise<Pick<DirectCaseInput, 'expect' | 'note'>> {
  const options = withoutModel(signal);
  const result = await runner.run(skill, input, options).catch((error: unknown) => {
    if (!options.asked) throw error;
  });
  if (!result || options.asked) return {};
  const text = result.error ? result.error.message : result.output;
  if (text.length > MAX_RECORDED_OUTPUT || (result.error && !text)) return {};
  const note =
    '"expect" is what the skill gave when this case was made. Nobody has checked that it is right.';
  return { expect: result.error ? { error: text } : text, note };
}

/**
 * Cases from a function skill's `Input`, less those that `known` has. One past a limit expects a refusal.
 * One on a limit awaits review, because only the author knows what it should give.
 */
export async function boundaryCases(
  skill: Skill,
  known: readonly DirectCase[],
  { runner }: Evaluator,
  signal?: AbortSignal,
): Promise<{ cases: DirectCaseInput[]; problems: Problem[] }> {
  const { metadata, parameters } = await runner.describe(skill);
  const working = known.filter(
    ({ unfinished, checks }) => !unfinished && !checks.some(({ type }) => type === 'error'),
  );
  const bases = [...working.map(({ input }) => input), sampleOf(parameters as Shape) as JsonObject];
  const base = bases[(await faultedParameters(skill, bases, runner, signal)).indexOf(null)];
  if (!base) {
    const message = `No input that ${skill.name} accepts could be made up, so it gets no boundary cases.`;
    const hint = 'Write one unit case that works, and they will be derived from it.';
    return { cases: [], problems: [{ severity: 'warning', code: 'NO_VALID_INPUT', message, hint }] };
  }

  const asked = new Set(known.map(({ input }) => questionOf({ input })));
  const edges = edgesOf(parameters as Shape, base).filter(
    ({ input }) => !asked.has(questionOf({ input })) && asked.add(questionOf({ input })),
  );
  const faulted = await faultedParameters(
    skill,
    edges.map(({ input }) => input),
    runner,
    signal,
  );
  const mayRun = metadata.sideEffects === false;

  async function caseOf(
    { parameter, label, input, onBoundary }: Edge,
    index: number,
  ): Promise<DirectCaseInput[]> {
    const form = { id: `${parameter}-${label}`, input };
    if (faulted[index] === parameter)
      return [{ ...form, expect: { error: parameter }, labelled_by: 'schema' }];
    if (faulted[index] !== null || !onBoundary) return [];
    return [{ ...form, ...(mayRun && (await todaysResult(skill, input, runner, signal))), review: true }];
  }
  return { cases: (await Promise.all(edges.map(caseOf))).flat(), problems: [] };
}
