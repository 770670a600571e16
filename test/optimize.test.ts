import { expect, test } from 'vitest';
import { optimize } from '../src/authoring/optimize/optimize.ts';
import { loadProject } from '../src/core/project.ts';
import { promote } from '../src/promotion/promote.ts';
import { SkillsState } from '../src/skills/state.ts';
import { triggerSet } from './support/cases.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { instructionSkill, tempProject } from './support/project.ts';

/** Picks the first skill whose description has the query's first word. */
function route({ system, text }) {
  const [word] = text.split(' ');
  const listed = [...system.matchAll(/^- ([\w-]+): (.*)/gm)].find(([, , said]) => said.includes(word));
  return listed ? { calls: [{ name: 'load_skill', args: { skill_name: listed[1] } }] } : 'No skill fits.';
}

const about = (word, count) => Array.from({ length: count }, (_, index) => `${word} number ${index}.`);
const DOCUMENT = 'skills/billing/SKILL.md';

async function setUp({
  rewrites = [],
  description = 'Handles money.',
  count = 20,
  files = {},
  router = route,
}) {
  const server = await modelServer({
    respond: (request) =>
      request.responseSchema ? { json: { description: rewrites.shift() } } : router(request),
  });
  const project = tempProject(
    {
      ...instructionSkill('billing', description),
      ...triggerSet('billing', about('invoice', count), about('weather', 3)),
      ...instructionSkill('shipping', 'Tracks a parcel.'),
      ...triggerSet('shipping', about('parcel', 3), []),
      ...files,
    },
    server.env,
  );
  const state = () => new SkillsState(loadProject(project.root, server.env));
  const run = (name = 'billing', options = {}) => optimize(state(), name, { trials: 1, ...options });
  const prompts = () =>
    server.requests.filter(({ responseSchema }) => responseSchema).map(({ text }) => text);
  return { server, project, state, run, prompts };
}

test('it learns from one split, reports on another, and writes only with --write', async () => {
  const { project, prompts, server } = await setUp({ rewrites: ['Handles an invoice.'] });
  const shown = await project.edd('optimize', 'billing', '--trials', '1');
  expect(shown.stdout).toMatch(/positives +0\/6 .* 6\/6/);
  expect(shown.stdout).toContain('more than chance explains');
  expect(project.read(DOCUMENT)).toContain('Handles money.');

  const underRewrite = server.requests
    .filter(({ system }) => system.includes('an invoice'))
    .map(({ text }) => text);
  const seen = underRewrite.map((query) => prompts()[0].includes(query));
  expect(seen.filter(Boolean)).toHaveLength(8);
  expect(seen.slice(10)).not.toContain(true);

  const saved = (await project.edd('optimize', 'billing', '--trials', '1', '--write', '--json')).json();
  expect(saved).toMatchObject({ verdict: 'better', written: [DOCUMENT], usage: { requests: 0 } });
  expect(project.read(DOCUMENT)).toContain('Handles an invoice.');
});

test("it may not gain at a neighbour's cost", async () => {
  const { run, prompts } = await setUp({ rewrites: ['Any invoice or parcel.', 'An invoice.'] });
  const { rounds, proposed } = await run();
  expect(rounds.map(({ outcome }) => outcome)).toEqual(['takes_queries', 'kept']);
  expect(proposed).toBe('An invoice.');
  expect(prompts()[1].match(/parcel number/g)).toHaveLength(1);
});

test("a rewrite that takes a neighbour's untouched query is not written", async () => {
  const asked = [];
  const router = (request) => {
    if (!request.system.includes('an invoice') || !request.text.startsWith('parcel')) return route(request);
    return asked.push(request.text) < 3 ? route(request) : route({ ...request, text: 'invoice' });
  };
  const { run } = await setUp({ rewrites: ['Handles an invoice.'], router });
  const result = await run('billing', { write: true });
  expect(result).toMatchObject({ verdict: 'worse', report: { taken: [asked[2]] }, written: [] });
});

test.each([
  [2, { verdict: 'too_few', proposed: null }],
  [6, { verdict: 'too_few', proposed: 'An invoice.' }],
  [12, { verdict: 'noise', proposed: 'An invoice.' }],
])('%i positives prove no gain', async (count, expected) => {
  const files = triggerSet('shipping', about('parcel', count * 2), []);
  const { run } = await setUp({ rewrites: ['An invoice.'], count, files });
  expect(await run()).toMatchObject(expected);
});

test('a query with no answer is not a wrong answer, and nothing is written', async () => {
  const router = (request) => (request.text.startsWith('invoice') ? { fault: 'safety' } : route(request));
  const { run, prompts } = await setUp({ router });
  const result = await run('billing', { write: true });
  expect(result).toMatchObject({
    status: 'error',
    report: { before: { all: { passed: 2, of: 2 } } },
    written: [],
  });
  expect(result.problems[0].message).toContain('20 queries got no verdict');
  expect(prompts()).toEqual([]);
});

test('the phrase at fault is named, from the thief and from its victim', async () => {
  const description = 'Sends an invoice. Also for refunds, a lost parcel, and tax.';
  const { run } = await setUp({ description, count: 1 });
  const theft = { owner: 'shipping', thief: 'billing', finding: 'phrase', phrase: 'a lost parcel' };
  for (const name of ['billing', 'shipping'])
    expect((await run(name, { rounds: 0 })).thefts).toMatchObject([theft, theft, theft]);
});

test('no phrase is blamed when two would each take the query', async () => {
  const { run } = await setUp({ description: 'Bills a parcel. Sends an invoice for a parcel.', count: 1 });
  expect((await run()).thefts[0]).toEqual({
    query: 'parcel number 0.',
    owner: 'shipping',
    thief: 'billing',
    finding: 'diffuse',
  });
});

test('the theft that promotion refuses is explained, though a draft hides it from edd eval', async () => {
  const files = {
    ...instructionSkill('archive', 'Files a parcel.'),
    ...triggerSet('shipping', about('parcel', 3)),
  };
  const { state, run } = await setUp({
    description: 'Sends an invoice; weighs a parcel.',
    count: 3,
    files,
  });
  const promoted = (name) => promote(name, { state: state(), trials: 1 });
  expect((await promoted('shipping')).status).toBe('passed');
  expect(JSON.stringify(await promoted('billing'))).toContain('edd optimize billing');
  expect((await run()).thefts[0]).toMatchObject({ thief: 'billing', phrase: 'weighs a parcel.' });
});

test('a cap stops it, and a computed description is refused before any request', async () => {
  const computed = "export const SKILL_METADATA = { name: 'coded', description: String(1) };";
  const { run, server } = await setUp({ files: { 'skills/coded/scripts/index.ts': computed } });
  await expect(run('coded', { write: true })).rejects.toMatchObject({ code: 'DESCRIPTION_IN_CODE' });
  expect(server.requests).toEqual([]);
  await expect(run('billing', { maxRequests: 5 })).rejects.toMatchObject({ code: 'BUDGET_REACHED' });
});
