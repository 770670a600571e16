// Brokers that offer less than Mosquitto does by default.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { tempProject } from '../support/project.ts';
import { executorAgent, startServer, trigger } from '../support/serve.ts';
import { plant, until } from '../support/triggered.ts';

const PUBLISH = '[[tools]]\nname = "mqtt.publish"\nallowed_topics = ["alerts/+"]\n';
const agent = executorAgent(
  'a',
  `const alert = () => request.callTool('mqtt.publish', { topic: 'alerts/a', payload: 'hot' });
  if (typeof message === 'number') await Promise.all(Array.from({ length: message }, alert));
  return new Complete(message);`,
  { tables: trigger() + PUBLISH },
);
const previews = async (server) =>
  (await server.all('/agents/a/runs?status=success', 'runs')).map(({ preview }) => preview).reverse();

/** Starts `edd serve` with a broker that `onClient` plays. */
async function servedBy(onClient: (client: Socket) => void) {
  const broker = createServer((client) => onClient(client.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(broker, 'listening');
  onTestFinished(() => void broker.close());
  const url = `mqtt://127.0.0.1:${(broker.address() as AddressInfo).port}`;
  return startServer(tempProject({ ...agent, 'edd.config.json': { connectors: { plant: { url } } } }));
}

test('on MQTT 3.1.1 a trigger keeps its guarantees, and publishing says why it cannot', async () => {
  const { broker, publish } = await plant();
  await publish('retained', { retain: true });
  const server = await servedBy((client) =>
    client.once('data', (hello: Buffer) => {
      if (hello[hello.indexOf('MQTT') + 4] === 5) return void client.end(Buffer.from([0x20, 2, 0, 1]));
      const upstream = connect(broker.port, '127.0.0.1').on('error', () => client.destroy());
      upstream.write(hello);
      client.pipe(upstream).pipe(client);
    }),
  );
  expect(await server.get('/agents/a')).toMatchObject({ status: 'running', reason: null });
  await until(() => previews(server)).toEqual(['retained']);

  await server.call('POST', '/api/agents/a/stop');
  await publish('while away');
  await server.call('POST', '/api/agents/a/restart');
  await until(() => previews(server)).toEqual(['retained', 'while away']);

  // This time the broker has lost the session, so the agent subscribes again.
  await broker.stop();
  await until(() => server.get('/agents/a')).toMatchObject({ status: 'failed' });
  await server.call('POST', '/api/agents/a/stop');
  await broker.start();
  await publish('retained', { retain: true });
  await server.call('POST', '/api/agents/a/restart');
  await publish('live');
  await until(() => previews(server)).toEqual(['retained', 'while away', 'live']);

  expect(await server.ask('a', 's', 1)).toMatchObject({
    error: { message: expect.stringContaining('does not speak MQTT 5, which mqtt.publish needs') },
  });
});

test('a broker that grants only QoS 0 is reported', async () => {
  const { config } = await plant({ config: ['max_qos 0'] });
  const server = await startServer(tempProject({ ...agent, ...config }));
  expect(await server.get('/agents/a')).toMatchObject({
    status: 'failed',
    reason: { message: expect.stringContaining('granted only QoS 0') },
  });
});

test("a broker's Receive Maximum is kept to, and its reason for a disconnection is shown", async () => {
  const [CONNECT, PUBLISH_QOS_1, SUBSCRIBE] = [0x10, 0x32, 0x82];
  let [waiting, most] = [0, 0];
  const server = await servedBy((client) =>
    client.on('data', (bytes: Buffer) => {
      for (let at = 0; at < bytes.length; at += 2 + bytes[at + 1]) {
        if (bytes[at] === CONNECT) client.write(Buffer.from([0x20, 6, 0, 0, 3, 0x21, 0, 2]));
        if (bytes[at] === SUBSCRIBE) client.end(Buffer.from([0xe0, 2, 0x8e, 0]));
        if (bytes[at] !== PUBLISH_QOS_1) continue;
        most = Math.max(most, ++waiting);
        const id = bytes.subarray(at + 4 + bytes[at + 3]);
        setTimeout(() => {
          waiting--;
          client.write(Buffer.from([0x40, 2, id[0], id[1]]));
        }, 100);
      }
    }),
  );
  expect((await server.get('/agents/a')).reason.message).toContain('Session taken over');
  expect([await server.ask('a', 's', 7), most]).toEqual([{ value: 7 }, 2]);
});
