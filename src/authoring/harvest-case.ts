// From what an agent did to a conversation case.
import { LOAD_SKILL } from '../agents/catalogue.ts';
import { MQTT_PUBLISH } from '../agents/definition-tools.ts';
import type { JsonObject } from '../core/json.ts';
import { truncate } from '../core/text.ts';
import type { TimelineStep } from '../core/timeline.ts';
import type { ConversationCaseInput, ExpectInput } from '../evalsets/form.ts';
import { matcherFault } from '../evalsets/matchers.ts';
import { asText } from '../runtime/events.ts';
import { promptOf } from '../runtime/member-program.ts';
import type { RunDetail } from '../runtime/wire.ts';
import { REMOVED, secretRemover } from './harvest-secrets.ts';

const MAX_NOTED_REPLY = 4000;
/** These only read a skill's files, which an eval should see as they are now. */
const READERS = [LOAD_SKILL, 'read'];

/** A run that was not chosen is there only as what the model remembered. */
export interface HarvestedTurn {
  run: RunDetail;
  chosen: boolean;
}

type Call = Extract<TimelineStep, { type: 'tool_result' }>;

/** Why a case cannot send this run's message again, if it cannot. */
export function whyUnfit({ message }: RunDetail, isPlugin: boolean): string | undefined {
  if (typeof message === 'string') return message.trim() ? undefined : 'a message is blank';
  return isPlugin ? 'the plugin was sent JSON or an MQTT message, and a case can send only text' : undefined;
}

function callsOf({ timeline }: RunDetail): Call[] {
  return timeline.filter((step) => step.type === 'tool_result');
}

function toolsOf({ timeline }: RunDetail): string[] {
  return timeline.flatMap((step) => (step.type === 'tools_resolved' ? step.tools : []));
}

/** A value that lost a secret cannot be matched, nor one that would be read as a broken matcher. */
function expectedArgs(args: JsonObject): JsonObject | undefined {
  const expected = Object.fromEntries(
    Object.entries(args).map(([key, value]) => [
      key,
      JSON.stringify(value).includes(REMOVED) || matcherFault(value) ? { $any: true } : value,
    ]),
  );
  return matcherFault(expected) ? undefined : expected;
}

/** Only what went right is expected, and only if it could have gone otherwise. */
function expectationOf(run: RunDetail): ExpectInput | undefined {
  if (run.status !== 'success' || run.truncated || toolsOf(run).length === 0) return undefined;
  const made = callsOf(run);
  const calls = made.filter(({ ok }) => ok).map(({ name, args }) => ({ name, args: expectedArgs(args) }));
  if (calls.length === made.length) return { tools: calls };
  return calls.length > 0 ? { tools: { calls, match: 'in_order' } } : undefined;
}

function mocksOf(runs: readonly RunDetail[]): { tool: string; args?: JsonObject; result: string }[] {
  const calls = runs.flatMap(callsOf).filter(({ name }) => !READERS.includes(name));
  // A call with other arguments gets its tool's first mock, which an outage's message should not be.
  const worked = calls.filter(({ ok }) => ok);
  const recovered = calls.filter(({ name, ok }) => !ok && worked.some((call) => call.name === name));
  const recorded = [...worked, ...recovered].map(({ name, args, result }) => ({ tool: name, args, result }));
  // Without this, publishing where the run did not would leave the case with no verdict.
  const couldPublish = runs.some((run) => toolsOf(run).includes(MQTT_PUBLISH));
  if (!couldPublish || worked.some(({ name }) => name === MQTT_PUBLISH)) return recorded;
  return [...recorded, { tool: MQTT_PUBLISH, result: JSON.stringify({ published: true }) }];
}

function outcomeOf(run: RunDetail): string {
  const refused = callsOf(run).flatMap(({ name, ok, result }) =>
    ok ? [] : [`A call of ${name} failed: ${truncate(result, 200)}`],
  );
  const ending =
    run.status === 'success'
      ? `The agent replied: ${truncate(asText(run.reply), MAX_NOTED_REPLY)}`
      : `The run ended as ${run.status}: ${run.error?.message ?? ''}`;
  return [...refused, ending].join('\n');
}

/** Before the prompt is rendered, while a payload is still its own text. */
function withoutSecrets(turns: readonly HarvestedTurn[], known: readonly string[]): HarvestedTurn[] {
  const material = turns.map(({ run }) => [
    run.message,
    run.reply,
    run.error?.message ?? null,
    callsOf(run).map(({ args, result }) => [args, result]),
  ]);
  const clean = secretRemover(material, known);
  return turns.map(({ run, chosen }) => {
    const timeline = run.timeline.map((step) =>
      step.type === 'tool_result' ? { ...step, args: clean(step.args), result: clean(step.result) } : step,
    );
    const error = run.error && { ...run.error, message: clean(run.error.message) };
    return { chosen, run: { ...run, message: clean(run.message), reply: clean(run.reply), error, timeline } };
  });
}

/**
 * The reply goes in the note and is never a check: a model words it anew each time, and word overlap cannot
 * tell a reply from its negation.
 */
export function caseFrom(
  recorded: readonly HarvestedTurn[],
  secrets: readonly string[],
): ConversationCaseInput {
  const harvested = withoutSecrets(recorded, secrets);
  const turns = harvested.map(({ run, chosen }) => ({
    prompt: promptOf(run.message, run.topic !== null),
    expect: chosen ? expectationOf(run) : undefined,
  }));

  const { run: last } = recorded.at(-1) as HarvestedTurn;
  const note = [
    `Recorded at ${last.created_at}.`,
    ...harvested.map(({ run }, index) => (turns.length > 1 ? `Turn ${index + 1}. ` : '') + outcomeOf(run)),
    ...(turns.some(({ expect }) => expect) ? [] : ['Nothing is expected yet: add "expect".']),
  ].join('\n');
  const mock = mocksOf(harvested.map(({ run }) => run));
  return {
    id: `run-${last.id}`,
    review: true,
    note,
    ...(turns.length > 1 ? { turns } : turns[0]),
    ...(mock.length > 0 && { mock }),
  };
}
