import { expect, onTestFinished, test } from 'vitest';
import { harvestRuns } from '../src/authoring/harvest.ts';
import { impliedAgent } from '../src/authoring/harvest-select.ts';
import { loadProject } from '../src/core/project.ts';
import { openHistory } from '../src/runtime/history.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';
import { promoteAll } from './support/promoted.ts';
import { memberAgent, startServer } from './support/serve.ts';

const FILE = 'agents/desk.evalset.json';

/** An agent that books what it is asked to. */
async function servedDesk() {
  const { env } = await modelServer({
    respond: ({ text, toolResults }) => {
      if (text === 'Crash') return { fault: 'safety' };
      if (toolResults.length > 0) return { text: `Done: ${toolResults[0].text}` };
      return text.startsWith('Book') ? { calls: [{ name: 'book', args: { text } }] } : { text: 'Hello.' };
    },
  });
  const project = tempProject(
    {
      ...functionSkill('book', "return 'ticket ' + process.pid;", { sideEffects: true }),
      ...memberAgent('desk', { toml: 'skills = ["book"]' }),
      'evalsets/book/unit.evalset.json': {
        cases: [{ input: { text: 'a' }, expect: { contains: 'ticket' } }],
      },
    },
    env,
  );
  await promoteAll(project.root);
  return { project, server: await startServer(project) };
}

test('serve, run, harvest, review, eval; and runs are chosen by id, status and count', async () => {
  const { project, server } = await servedDesk();
  const ids = [];
  for (const message of ['One', 'Crash', 'Three'])
    ids.push((await server.say('desk', 's', message))[0].run_id);

  const loaded = loadProject(project.root);
  const history = await openHistory(loaded);
  onTestFinished(history.close);
  const harvest = (to: string, selection: object) =>
    harvestRuns({
      project: loaded,
      agent: 'desk',
      history: history.of('desk'),
      ids: [],
      to: project.path(to),
      ...selection,
    });
  const casesOf = (to: string, selection: object) =>
    harvest(to, selection).then(() => project.readJson(to).cases);
  expect([await impliedAgent(history, undefined), await impliedAgent(history, ids[0])]).toEqual([
    'desk',
    'desk',
  ]);
  // A failed run expects nothing, and is no part of later turns.
  const failed = await casesOf('failed.json', { status: 'failed' });
  expect(failed).toMatchObject([{ id: `run-${ids[1]}`, note: expect.stringContaining('ended as failed') }]);
  expect(failed[0].turns).toEqual([{ prompt: 'One' }, { prompt: 'Crash' }]);
  expect(await casesOf('id.json', { ids: [ids[0]] })).toMatchObject([
    { prompt: 'One', expect: { tools: [] } },
  ]);
  expect((await casesOf('last.json', { last: 1 })).map(({ turns }) => turns)).toEqual([
    [{ prompt: 'One' }, { prompt: 'Three', expect: { tools: [] } }],
  ]);
  await expect(harvest(FILE, { ids: [ids[0], 'nothing'] })).rejects.toThrow('"nothing"');
  await expect(harvest(FILE, { status: 'timeout' })).rejects.toThrow('no run that ended as timeout');
  expect(project.exists(FILE)).toBe(false);

  await server.say('desk', 'anna', 'Hi');
  await server.say('desk', 'anna', 'Book room 4, password: tulip-1234');
  const harvested = await project.edd('harvest', 'desk', '--status', 'success', '--last', '2');
  expect(harvested.stdout).toContain(`edd eval ${FILE} --agent desk`);
  const ticket = `ticket ${server.child.pid}`;
  expect(project.read(FILE)).not.toContain('tulip');
  const { cases } = project.readJson(FILE);
  expect(cases).toMatchObject([
    {
      review: true,
      note: expect.stringContaining(`Done: ${ticket}`),
      turns: [
        { prompt: 'Hi', expect: { tools: [] } },
        { prompt: 'Book room 4, password: [redacted]', expect: { tools: [{ name: 'book' }] } },
      ],
      mock: [{ tool: 'book', result: ticket }],
    },
  ]);
  await server.stop();

  const [unreviewed] = cases;
  const reviewed = { ...unreviewed, id: 'reviewed', review: undefined };
  const unbooked = { ...reviewed, id: 'unbooked', turns: [{ ...reviewed.turns[1], prompt: 'Never mind' }] };
  project.write({ [FILE]: { cases: [unreviewed, reviewed, unbooked] } });
  const [evaluated, plain] = await Promise.all([
    project.edd('eval', FILE, '--agent', 'desk', '--json'),
    project.edd('eval'),
  ]);
  expect(evaluated.json().cases).toMatchObject([
    { status: 'failed' },
    { status: 'passed', output: `Done: ${ticket}` },
    { status: 'failed', output: 'Hello.' },
  ]);
  expect(plain.code).toBe(0);

  project.write({ [FILE]: { cases: [{ id: unreviewed.id, prompt: 'Reworded', expect: 'Hello.' }] } });
  const reworded = project.read(FILE);
  expect(await harvest(FILE, { ids: ['anna'] })).toMatchObject({ added: [], existing: 1 });
  expect(project.read(FILE)).toBe(reworded);
});
