import { expect, test } from 'vitest';
import { hash } from '../src/core/hash.ts';
import { routeByWord, statuses, triggerSet, unitSet } from './support/cases.ts';
import { verdicts } from './support/judge.ts';
import type { Fault, SeenRequest } from './support/model-server/index.ts';
import { REPLY_FAULTS } from './support/model-server/types.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, instructionSkill, tempProject } from './support/project.ts';

const SEED = 1;
const CASES = 35;
const PASSING: Fault[] = ['rate_limit', 'server_error', 'overloaded', 'reset', 'garbled'];
const LOSING: Fault[] = [...REPLY_FAULTS, 'bad_request'];
const STOPPING: Fault[] = ['bad_key', 'unknown_model', 'daily_quota'];

const ASK = 'return (await context.request("Sum up " + params.text).execute()).text;';
const some = <T>(make: (n: number) => T[]) => [1, 2, 3].flatMap(make);
/** A case whose id starts with "bad" fails, as do the last positive and the last negative. */
const FILES = {
  ...functionSkill('shout', 'return params.text.toUpperCase();'),
  ...functionSkill('digest', ASK),
  // It hides a failed request, which must not count for it or against it.
  ...functionSkill('careless', `try { ${ASK} } catch { return 'nothing'; }`),
  ...instructionSkill('guide', 'Explains the house style.'),
  ...triggerSet(
    'guide',
    [...some((n) => [`guide me ${n}`]), 'help me'],
    [...some((n) => [`hello ${n}`]), 'no guide'],
  ),
  ...unitSet(
    'shout',
    some((n) => [
      { id: `prompt${n}`, prompt: `shout a${n}`, expect: { contains: `A${n}`, tools: [{ name: 'shout' }] } },
      { id: `bad-prompt${n}`, prompt: `shout b${n}`, expect: { tools: [] } },
      { id: `rubric${n}`, prompt: `shout c${n}`, expect: { rubric: ['It is loud'] } },
      { id: `bad-rubric${n}`, prompt: `shout d${n}`, expect: { rubric: ['It is loud', 'It rhymes'] } },
    ]),
  ),
  ...unitSet(
    'digest',
    some((n) => [
      { id: `agent${n}`, input: { text: `e${n}` }, expect: { contains: `e${n}` } },
      { id: `nested${n}`, prompt: `digest f${n}`, expect: { contains: 'Sum up' } },
      { id: `bad-agent${n}`, input: { text: `g${n}` }, expect: { error: 'model' } },
    ]),
  ),
  ...unitSet(
    'careless',
    some((n) => [
      { id: `careless${n}`, input: { text: `h${n}` }, expect: { contains: `h${n}` } },
      { id: `bad-careless${n}`, input: { text: `i${n}` }, expect: 'nothing' },
    ]),
  ),
};

function healthy(request: SeenRequest) {
  if (request.text.includes('<claims>')) return verdicts(request, ({ text }) => text === 'It is loud');
  return request.tools.length > 0 ? routeByWord(request) : undefined;
}

/** Fails a third of the requests, by their content and how often they came, and deals the faults in turn. */
async function unreliableProject(model: string) {
  const arrivals = new Map<string, number>();
  const service = { faults: [] as Fault[], dealt: [] as Fault[], answered: 0 };
  const server = await modelServer({
    respond(request) {
      const { faults, dealt } = service;
      const content = JSON.stringify(request.messages);
      arrivals.set(content, (arrivals.get(content) ?? 0) + 1);
      const roll = Number.parseInt(hash(`${SEED} ${arrivals.get(content)} ${content}`).slice(0, 8), 16);
      if (faults.length > 0 && roll % 3 === 0) {
        dealt.push(faults[dealt.length % faults.length]);
        return { fault: dealt.at(-1), retryAfter: 0 };
      }
      service.answered++;
      return healthy(request);
    },
  });
  const project = tempProject(FILES, server.env);

  /** Runs every case, and checks that each has its right verdict or none. */
  async function run(faults: Fault[], ...flags: string[]) {
    Object.assign(service, { faults, dealt: [], answered: 0 });
    const result = await project.edd('eval', '--json', '--trials', '1', '--model', model, ...flags);
    const all = Object.entries(statuses(result.json()));
    const judged = all.filter(([, status]) => status !== 'error');
    expect(judged).toEqual(judged.map(([id]) => [id, /^(bad|[pn]4)/.test(id) ? 'failed' : 'passed']));
    expect([all.length, new Set(service.dealt), server.stats.rejected]).toEqual([CASES, new Set(faults), []]);
    expect(result.code).not.toBe(0);
    return { ...service, errors: all.length - judged.length, usage: result.json().usage };
  }
  return run;
}

test.each(['gemini-4-hydrogen', 'anthropic:claude-sonnet-5-5', 'openai:gpt-5.6-terra'])(
  'when %s fails, no verdict is wrong and no reply is paid for twice',
  async (model) => {
    const run = await unreliableProject(model);
    const clean = await run([], '--no-cache');
    expect(clean.errors).toBe(0);

    const faulty = await run([...PASSING, ...LOSING]);
    expect(faulty.errors).toBe(faulty.dealt.filter((fault) => LOSING.includes(fault)).length);
    expect(faulty.usage.requests).toBe(faulty.answered + faulty.dealt.length);

    const rerun = await run([]);
    expect(rerun).toMatchObject({ errors: 0, usage: { requests: clean.answered - faulty.answered } });
  },
);

test.each(STOPPING)('%s in the middle of a run makes no verdict wrong', async (fault) => {
  const run = await unreliableProject('gemini-4-hydrogen');
  const stopped = await run([...LOSING, fault], '--concurrency', '2');
  expect(stopped.errors).toBeGreaterThan(LOSING.length);
  expect(stopped.errors).toBeLessThan(CASES);
  // Only the request that was in flight may have come after it.
  expect(stopped.dealt.length).toBeLessThanOrEqual(LOSING.length + 2);
});
