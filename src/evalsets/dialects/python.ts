// The Python edd-agent-tools writes its trigger and unit sets as ADK conversations.
import type { KeyPath } from '../../core/documents.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { invalidAt } from '../../core/validate.ts';
import type { ExpectedCall } from '../../scoring/types.ts';
import type { Check, ConversationCase, DirectCase, Turn } from '../case.ts';
import { rubricsIn } from '../metrics.ts';
import type { Entry, Source } from '../source.ts';

const ENTRY_POINT = 'process_message';
const LABELLED_ID = /^(positive|negative)/i;

/** `load_skill` and `run_skill_script` name the skill. Any other call is its name in snake_case. */
function skillCalled({ name, args }: ExpectedCall, { options }: Source): string {
  const called = typeof args?.skill_name === 'string' ? args.skill_name : name;
  return options.findSkill?.(called)?.name ?? called.replaceAll('_', '-');
}

/** The cases as queries, if each is a labelled single turn that expects nothing but a choice of skill. */
export function asTriggerCases(
  entries: readonly { at: KeyPath; testCase: ConversationCase }[],
  source: Source,
): Entry[] | undefined {
  const isQuery = (testCase: ConversationCase): boolean =>
    LABELLED_ID.test(testCase.id) &&
    testCase.turns.length === 1 &&
    testCase.turns[0]?.reference === undefined &&
    testCase.checks.length + rubricsIn(testCase).length === 0;
  if (!entries.every(({ testCase }) => isQuery(testCase))) return undefined;

  const isPositive = ({ id }: ConversationCase): boolean => /^p/i.test(id);
  const called = ({ turns }: ConversationCase): string[] =>
    turns[0]?.expectedCalls?.map((call) => skillCalled(call, source)) ?? [];
  const [name] = entries.flatMap(({ testCase }) => (isPositive(testCase) ? called(testCase) : []));
  if (name) source.skill ??= { name };
  return entries.map(({ at, testCase }) => {
    const { id, turns, unrunnable } = testCase;
    const shouldTrigger = isPositive(testCase);
    if (!shouldTrigger && called(testCase).some((skill) => skill === source.skill?.name)) {
      throw invalidAt(source.document, at, `"${id}" is a negative, yet it expects the skill to be called.`);
    }
    return {
      at,
      testCase: { type: 'trigger', id, query: (turns[0] as Turn).prompt, shouldTrigger, unrunnable },
    };
  });
}

/** A turn whose one call is the skill's entry point needs no agent: its input is in the call, or else in the state. */
export function asDirectCase(testCase: ConversationCase): DirectCase | undefined {
  const { id, turns, state, metrics, unrunnable } = testCase;
  const [{ reference, expectedCalls: [call, ...otherCalls] = [] } = {} as Turn] = turns;
  if (turns.length !== 1 || call?.name !== ENTRY_POINT || otherCalls.length > 0 || reference === undefined)
    return undefined;
  const match = metrics.find((metric) => metric.type === 'response_match');
  if (!match?.threshold || metrics.some((metric) => metric !== match && metric.type !== 'trajectory'))
    return undefined;

  const args = (isRecord(call.args?.params) ? call.args.params : (call.args ?? {})) as JsonObject;
  const rouge: Check = {
    type: 'rouge',
    reference,
    threshold: match.threshold,
    variant: 'rouge1',
    tokenizer: match.tokenizer,
  };
  const input = Object.keys(args).length > 0 ? args : state;
  return { type: 'direct', id, input, state, checks: [rouge, ...testCase.checks], unrunnable };
}
