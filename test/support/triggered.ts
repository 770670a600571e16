import mqtt from 'mqtt';
import { expect, onTestFinished } from 'vitest';
import { type BrokerOptions, startBroker } from './services.ts';

export const numbers = (count: number, from = 0) =>
  Array.from({ length: count }, (_, index) => String(from + index));

/** `expect.poll`, for what real services take seconds to do. */
export function until<T>(read: () => T | Promise<T>, timeout = 40_000) {
  return expect.poll(read, { timeout, interval: 100 });
}

/** A broker that ends with the test, a client of it, and the config that names it "plant". */
export async function plant(options?: BrokerOptions) {
  const broker = await startBroker(options);
  const client = await mqtt.connectAsync(broker.url, { rejectUnauthorized: false, reconnectPeriod: 100 });
  client.on('error', () => {});
  onTestFinished(async () => {
    await client.endAsync(true);
    await broker.close();
  });
  const publish = (
    payload: string | Buffer,
    { topic = 'sensors/a', ...rest }: { topic?: string; qos?: 0 | 1; retain?: boolean } = {},
  ) => client.publishAsync(topic, payload, { qos: 1, ...rest });
  return {
    broker,
    client,
    publish,
    publishAll: (payloads: string[], options = {}) =>
      Promise.all(payloads.map((payload) => publish(payload, options))),
    config: { 'edd.config.json': { connectors: { plant: { url: broker.url, ca: broker.tls?.ca } } } },
  };
}
