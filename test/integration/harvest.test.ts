import mqtt from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { modelServer } from '../support/model-server/vitest.ts';
import { tempProject } from '../support/project.ts';
import { startServer } from '../support/serve.ts';
import { startBroker } from '../support/services.ts';

const FILE = 'agents/monitor.evalset.json';
const definition = {
  name: 'monitor',
  description: 'Raises alerts.',
  type: 'plain',
  instructions: 'Alert above 30.',
  skills: [],
  trigger: { connector: 'plant', topic: 'sensors/+', qos: 1 },
  publish: { connector: 'plant', allowed_topics: ['alerts/+'] },
  sql: null,
};

test('a described agent runs on a broker, and its harvested runs are evaluated without one', async () => {
  const broker = await startBroker();
  onTestFinished(broker.stop);
  let limit = 30;
  const model = await modelServer({
    respond: ({ text, responseSchema, toolResults }) => {
      if (responseSchema) return { json: { reply: 'Here it is.', definition } };
      if (toolResults.length > 0 || Number(/temp\D+(\d+)/.exec(text)?.[1]) <= limit) return { text: 'Done.' };
      return { calls: [{ name: 'mqtt.publish', args: { topic: 'alerts/hall', payload: 'hot' } }] };
    },
  });
  const project = tempProject(
    { 'edd.config.json': { connectors: { plant: { url: broker.url } } } },
    model.env,
  );
  await project.edd('agent', 'new', '--from', 'Alert above 30.', '--yes');
  const server = await startServer(project);
  const client = await mqtt.connectAsync(broker.url);
  for (const payload of ['{ "temp": 35, "room": "<広間>" }', '{"temp":20,"device_token":"abc"}'])
    await client.publishAsync('sensors/hall', payload, { qos: 1 });
  await client.endAsync();
  await expect
    .poll(async () => (await server.get('/agents/monitor')).stats.total_runs, { timeout: 10_000 })
    .toBe(2);
  await server.stop();
  await broker.stop();

  await project.edd('harvest');
  const evalset = project.readJson(FILE);
  const [hot, mild] = evalset.cases;
  expect(model.requests.map(({ text }) => text)).toContain(hot.prompt);
  expect(mild.prompt).not.toContain('abc');
  project.write({ [FILE]: { ...evalset, cases: [hot, mild].map((form) => ({ ...form, review: false })) } });

  async function verdicts() {
    const { json } = await project.edd('eval', FILE, '--agent', 'monitor', '--no-cache', '--json');
    return json().cases.map(({ status }: { status: string }) => status);
  }
  expect(await verdicts()).toEqual(['passed', 'passed']);
  limit = 10;
  expect(await verdicts()).toEqual(['passed', 'failed']);
});
