import * as z from 'zod';
import type { KeyPath } from '../../core/documents.ts';
import { invalidAt, validate } from '../../core/validate.ts';
import type { ConversationCase, Scenario } from '../case.ts';
import { RubricForm } from '../criteria.ts';
import { Data, Id, Text } from '../fields.ts';
import { cannotRun, type Dialect, type Source, uncheckable, warn } from '../source.ts';
import { openObject, slipFor, snakeKeys } from '../spelling.ts';
import { Content, callsOf, hasMoreThanText, Invocation, textOf, toMock } from './adk-content.ts';
import { isDummy, scoreAsAdk, toRubrics, toTurn } from './adk-scoring.ts';
import { asDirectCase, asTriggerCases } from './python.ts';

const DEFAULT_TURNS = 20;
/** In place of ADK's -1, for no limit. */
const MOST_TURNS = 100;

export const SessionInput = z.lazy(() =>
  openObject({
    app_name: z.string().optional(),
    user_id: z.string().optional(),
    state: Data.optional(),
    events: z.array(z.unknown()).default([]),
  }),
);

const ScenarioForm = z.lazy(() =>
  openObject({
    starting_prompt: Text,
    conversation_plan: Text,
    user_persona: z
      .union([
        Text,
        openObject({
          description: Text,
          behaviors: z.array(openObject({ behavior_instructions: z.array(z.string()) })).default([]),
        }).transform((persona) =>
          [
            persona.description,
            ...persona.behaviors.flatMap((behavior) => behavior.behavior_instructions),
          ].join('\n'),
        ),
      ])
      .optional(),
    max_allowed_invocations: z.int().optional(),
  }),
);

const EvalCase = z.lazy(() =>
  openObject({
    eval_id: Id.optional(),
    case_id: Id.optional(),
    conversation: z.array(Invocation).default([]),
    conversation_scenario: ScenarioForm.optional(),
    actual_conversation: z.unknown().optional(),
    context_messages: z.array(Content).default([]),
    session_input: SessionInput.optional(),
    rubrics: z.array(RubricForm).default([]),
    final_session_state: Data.default({}),
  }),
);

const EvalSet = z.lazy(() => openObject({ eval_set_id: Id.optional(), eval_cases: z.array(z.unknown()) }));

/** The parts of a case that its session gives. */
export function sessionOf(
  session: z.output<typeof SessionInput> | undefined,
  at: KeyPath,
  source: Source,
): Pick<ConversationCase, 'state' | 'session' | 'unrunnable'> {
  if (!session) return { state: {} };
  const parts = {
    state: session.state ?? {},
    session: { appName: session.app_name, userId: session.user_id },
  };
  if (session.events.length === 0) return parts;
  const message = 'edd cannot start a session from recorded events.';
  return {
    ...parts,
    unrunnable: cannotRun(source, at, {
      code: 'INPUT_UNSUPPORTED',
      message,
      hint: 'Make them turns of the conversation.',
    }),
  };
}

function toScenario(form: z.output<typeof ScenarioForm>, { config }: Source): Scenario {
  const turns = form.max_allowed_invocations ?? config.simulator?.maxTurns ?? DEFAULT_TURNS;
  return {
    startingPrompt: form.starting_prompt,
    plan: form.conversation_plan,
    persona: form.user_persona,
    model: config.simulator?.model,
    maxTurns: turns > 0 ? turns : MOST_TURNS,
  };
}

function toCase(form: z.output<typeof EvalCase>, at: KeyPath, source: Source): ConversationCase {
  const { conversation, conversation_scenario: scenario, final_session_state: finalState } = form;
  if (conversation.length > 0 === Boolean(scenario)) {
    throw invalidAt(
      source.document,
      at,
      'give either a "conversation" with a turn in it, or a "conversation_scenario".',
    );
  }
  const testCase: ConversationCase = {
    type: 'conversation',
    id: String(form.eval_id ?? form.case_id ?? ''),
    turns: [],
    scenario: scenario && toScenario(scenario, source),
    checks: Object.keys(finalState).length > 0 ? [{ type: 'final_session_state', state: finalState }] : [],
    metrics: [],
    rubrics: toRubrics(form.rubrics, source),
    mocks: [],
    ...sessionOf(form.session_input, at, source),
  };
  for (const key of form.claims) testCase.unrunnable = uncheckable(source, at, key);
  if (form.actual_conversation) {
    warn(source, at, {
      code: 'NOT_CHECKED',
      message: 'edd runs the agent, and does not score the recorded "actual_conversation".',
    });
  }
  conversation.forEach((invocation, index) => {
    const here = [...at, 'conversation', index];
    const said = textOf(invocation.user_content);
    if (hasMoreThanText(invocation.user_content) || !said.trim()) {
      const message = "The user's message must be text, and text alone.";
      testCase.unrunnable = cannotRun(source, [...here, 'user_content'], {
        code: 'INPUT_UNSUPPORTED',
        message,
      });
    }
    for (const key of [...invocation.claims, ...(invocation.intermediate_data?.claims ?? [])])
      testCase.unrunnable = uncheckable(source, here, key);
    const prompt = [...(index === 0 ? form.context_messages.map(textOf) : []), said].join('\n\n');
    const calls = callsOf(invocation);
    const turn = toTurn(prompt, textOf(invocation.final_response ?? invocation.agent_content), calls);
    if (invocation.rubrics.length > 0) turn.rubrics = toRubrics(invocation.rubrics, source);
    testCase.turns.push(turn);
    testCase.mocks.push(...(calls ?? []).flatMap(toMock));
  });
  return testCase;
}

export const adk: Dialect = {
  name: 'adk',
  outline: '{"eval_set_id", "eval_cases": [{"eval_id", "conversation" or "conversation_scenario"}]}',
  sharesConfig: true,
  matches: (value) => Object.keys(snakeKeys(value)).some((key) => slipFor(key, ['eval_cases'])),
  read(source) {
    const form = validate(EvalSet, source.document);
    let hasDummy = false;
    const entries = form.eval_cases.map((value, index) => {
      const at = ['eval_cases', index];
      const evalCase = validate(EvalCase, source.document, { path: at, value });
      hasDummy ||= isDummy(textOf(evalCase.conversation[0]?.final_response));
      return { at, testCase: toCase(evalCase, at, source) };
    });
    const triggers =
      (hasDummy || /trigger/i.test(String(form.eval_set_id))) && asTriggerCases(entries, source);
    if (triggers) return triggers;
    scoreAsAdk(entries, source);
    return entries.map(({ at, testCase }) => ({ at, testCase: asDirectCase(testCase) ?? testCase }));
  },
};
