import { recorded } from '../agents/loop.ts';
import { isEddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { locatedMessage } from '../core/places.ts';
import type { ConversationCase, DirectCase, UnitCase } from '../evalsets/case.ts';
import type { RunOptions, SkillRunner } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';
import { failure, noVerdict, type TrialContext, type Verdict } from './case-run.ts';
import { grade } from './grading/grade.ts';
import type { Outcome, Target, TurnOutcome } from './target.ts';

/** Runs one trial of a case up to its outcome. */
export type Perform = (context: TrialContext) => Promise<Outcome>;

function hosted({ models, record, signal }: TrialContext, state?: JsonObject): RunOptions {
  return {
    state,
    signal,
    models: (id) => recorded(models(id), record),
    onLog: (text) => record({ type: 'log', text }),
  };
}

export function callDirectly(testCase: DirectCase, skill: Skill, runner: SkillRunner): Perform {
  return async (context) => {
    const result = await runner.run(skill, testCase.input, hosted(context, testCase.state));
    const { error, state } = result;
    if (!error) return { output: result.output, state, turns: [] };
    const expectsError = testCase.checks.some(({ type }) => type === 'error');
    // A misspelt key in the case is no fault of the skill's.
    if (error.incomplete || (error.code === 'UNKNOWN_PARAMETER' && !expectsError)) throw error;
    const crashed = CRASHES.has(error.code) ? locatedMessage(error) : undefined;
    // An `error` check must match the message alone, not the path of the file that threw.
    return {
      output: '',
      error: expectsError ? error.message : locatedMessage(error),
      crashed,
      state,
      turns: [],
    };
  };
}

/** Ends that no `error` check can excuse. */
const CRASHES = new Set(['TIMED_OUT', 'EXITED', 'CRASHED']);

export function converse(testCase: ConversationCase, target: Target): Perform {
  async function nextPrompt(turns: TurnOutcome[], context: TrialContext): Promise<string | undefined> {
    if (!testCase.scenario) return testCase.turns[turns.length]?.prompt;
    return (await import('./simulated-user.ts')).nextUserMessage(testCase.scenario, turns, context);
  }

  return async (context) => {
    const conversation = await target.start(testCase, context);
    const turns: TurnOutcome[] = [];
    let crashed: string | undefined;
    try {
      for (
        let prompt = await nextPrompt(turns, context);
        prompt !== undefined;
        prompt = await nextPrompt(turns, context)
      ) {
        context.record({ type: 'user_message', text: prompt });
        turns.push(await conversation.send(prompt));
      }
    } catch (error) {
      if (!isEddError(error) || error.incomplete) {
        await conversation.end();
        throw error;
      }
      crashed = error.message;
    }
    return { ...(await conversation.end()), output: turns.at(-1)?.reply ?? '', turns, crashed };
  };
}

export interface Grader {
  runner: SkillRunner;
  /** The judge that the user named on the command line, which wins over an evalset's. */
  judge?: string;
  defaultJudge?: string;
}

/** One trial, from running it to its verdict. */
export async function runUnitTrial(
  testCase: UnitCase,
  perform: Perform,
  context: TrialContext,
  grader: Grader,
): Promise<Verdict> {
  let output: string | undefined;
  try {
    const outcome = await perform(context);
    // Whatever the skill made of it, its result does not show what it would have done with an answer.
    if (context.unanswered) return noVerdict(context.unanswered);
    if (outcome.crashed) return failure('run', outcome.crashed);
    output = outcome.output;
    const checks = await grade(testCase, outcome, {
      signal: context.signal,
      judge: (id) => context.models(grader.judge ?? id ?? grader.defaultJudge),
      callUserFunction: (fn, argument) => grader.runner.callFunction(fn, argument, hosted(context)),
    });
    return { status: checks.every(({ passed }) => passed) ? 'passed' : 'failed', output, checks };
  } catch (error) {
    if (!isEddError(error)) throw error;
    return { ...noVerdict(context.unanswered ?? error), output };
  }
}
