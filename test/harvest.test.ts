import { expect, test } from 'vitest';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';
import { promoteAll } from './support/promoted.ts';
import { memberAgent, startServer } from './support/serve.ts';

const FILE = 'agents/desk.evalset.json';

/** An agent that books what it is asked to, until `model.books` is turned off. */
async function servedDesk() {
  const model = { books: true };
  const { env } = await modelServer({
    respond: ({ text, toolResults }) => {
      if (text === 'Crash') return { fault: 'safety' };
      if (toolResults.length > 0) return { text: `Done: ${toolResults[0].text}` };
      return model.books && text.startsWith('Book')
        ? { calls: [{ name: 'book', args: { text } }] }
        : { text: 'Hello.' };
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
  const review = (change = (form: object) => form) => {
    const evalset = project.readJson(FILE);
    project.write({
      [FILE]: {
        ...evalset,
        cases: evalset.cases.map((form: object) => change({ ...form, review: undefined })),
      },
    });
  };
  return { project, model, review, server: await startServer(project) };
}

test('serve, run, harvest, review, eval', async () => {
  const { project, model, review, server } = await servedDesk();
  await server.say('desk', 'anna', 'Hi');
  await server.say('desk', 'anna', 'Book room 4, password: tulip-1234');

  const harvested = await project.edd('harvest');
  expect(harvested.stdout).toContain(`edd eval ${FILE} --agent desk`);
  const ticket = `ticket ${server.child.pid}`;
  expect(project.read(FILE)).not.toContain('tulip');
  expect(project.readJson(FILE).cases).toMatchObject([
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

  const evaluate = async () =>
    (await project.edd('eval', FILE, '--agent', 'desk', '--json', '--no-cache')).json();
  const [unreviewed, plain] = await Promise.all([evaluate(), project.edd('eval')]);
  expect(unreviewed.status).toBe('failed');
  expect(plain.code).toBe(0);

  review();
  expect(await evaluate()).toMatchObject({ status: 'passed', cases: [{ output: `Done: ${ticket}` }] });
  model.books = false;
  expect((await evaluate()).status).toBe('failed');

  review((form) => ({ ...form, turns: undefined, prompt: 'Reworded', expect: 'Hello.' }));
  const reviewed = project.read(FILE);
  expect((await project.edd('harvest', 'anna', '--json')).json()).toMatchObject({ added: [], existing: 1 });
  expect(project.read(FILE)).toBe(reviewed);
});

test('chooses by id, status and count; a failed run expects nothing and is no part of later turns', async () => {
  const { project, server } = await servedDesk();
  const ids = [];
  for (const message of ['One', 'Crash', 'Three'])
    ids.push((await server.say('desk', 's', message))[0].run_id);
  const casesOf = async (to: string, ...args: string[]) => {
    const { code, text } = await project.edd('harvest', ...args, '--to', to);
    expect(code, text).toBe(0);
    return project.readJson(to).cases;
  };

  const [failed, byId, last, unknown, none] = await Promise.all([
    casesOf('failed.json', '--agent', 'desk', '--status', 'failed'),
    casesOf('id.json', ids[0]),
    casesOf('last.json', 'desk', '--last', '1'),
    project.edd('harvest', ids[0], 'nothing'),
    project.edd('harvest', '--status', 'timeout'),
  ]);
  expect(failed).toMatchObject([{ id: `run-${ids[1]}`, note: expect.stringContaining('ended as failed') }]);
  expect(failed[0].turns).toEqual([{ prompt: 'One' }, { prompt: 'Crash' }]);
  expect(byId).toMatchObject([{ prompt: 'One', expect: { tools: [] } }]);
  expect(last.map(({ turns }: { turns: object }) => turns)).toEqual([
    [{ prompt: 'One' }, { prompt: 'Three', expect: { tools: [] } }],
  ]);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('"nothing"') });
  expect(none).toMatchObject({ code: 2, stderr: expect.stringContaining('no run that ended as timeout') });
  expect(project.exists(FILE)).toBe(false);
});
