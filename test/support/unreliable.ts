import { expect } from 'vitest';
import { hash } from '../../src/core/hash.ts';
import { loadProject } from '../../src/core/project.ts';
import { evaluate } from '../../src/evals/evaluate.ts';
import { SkillsState } from '../../src/skills/state.ts';
import { routeByWord, statuses, triggerSet, unitSet } from './cases.ts';
import { verdicts } from './judge.ts';
import type { Fault, SeenRequest } from './model-server/index.ts';
import { REPLY_FAULTS } from './model-server/types.ts';
import { modelServer } from './model-server/vitest.ts';
import { retryAtOnce } from './no-waits.ts';
import { functionSkill, instructionSkill, tempProject } from './project.ts';

const SEED = 1;
export const CASES = 35;
const PASSING: Fault[] = ['rate_limit', 'server_error', 'overloaded', 'reset', 'garbled'];
export const LOSING: Fault[] = [...REPLY_FAULTS, 'bad_request'];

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
export async function unreliableProject(model: string) {
  retryAtOnce();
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
  const state = new SkillsState(loadProject(tempProject(FILES).root, server.env));

  /** Runs every case, and checks that each has its right verdict or none. */
  async function run(faults: Fault[], options = {}) {
    Object.assign(service, { faults, dealt: [], answered: 0 });
    const report = await evaluate(state, { trials: 1, model, ...options });
    const all = Object.entries(statuses(report));
    const judged = all.filter(([, status]) => status !== 'error');
    expect(judged).toEqual(judged.map(([id]) => [id, /^(bad|[pn]4)/.test(id) ? 'failed' : 'passed']));
    expect([all.length, new Set(service.dealt), server.stats.rejected]).toEqual([CASES, new Set(faults), []]);
    expect(report.status).not.toBe('passed');
    return { ...service, errors: all.length - judged.length, usage: report.usage };
  }
  return run;
}

/** No verdict is wrong, and no reply is paid for twice. */
export async function expectToWeatherFaults(model: string) {
  const run = await unreliableProject(model);
  const clean = await run([], { cache: false });
  expect(clean.errors).toBe(0);

  const faulty = await run([...PASSING, ...LOSING]);
  expect(faulty.errors).toBe(faulty.dealt.filter((fault) => LOSING.includes(fault)).length);
  expect(faulty.usage.requests).toBe(faulty.answered + faulty.dealt.length);

  const rerun = await run([]);
  expect(rerun).toMatchObject({ errors: 0, usage: { requests: clean.answered - faulty.answered } });
}
