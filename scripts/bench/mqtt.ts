// Triggered runs of a member agent, through a real mosquitto, on the instant model.
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt, { type MqttClient } from 'mqtt';
import { startModelServer } from '../../test/support/model-server/index.ts';
import { memberAgent, trigger } from '../../test/support/serve.ts';
import { startBroker } from '../../test/support/services.ts';
import { type Rig, resourcesOf, withRig } from './served.ts';

export interface MqttFigures {
  /** From the first publish until every run is stored as a success. */
  runsPerSecond: number;
  /** The server's own, to the second. */
  cpuMsPerRun: number;
  /** The server's resident memory after each tenth of the messages. */
  mibByTenth: number[];
  /** From a publish to the model's receiving the request, on an idle server. */
  medianLatencyMs: number;
}

const PUBLISHED_AT_ONCE = 500;
const LATENCY_SAMPLES = 200;

const publish = (client: MqttClient, celsius: number): Promise<unknown> =>
  client.publishAsync('sensors/a', JSON.stringify({ celsius }), { qos: 1 });

async function latency(rig: Rig, client: MqttClient): Promise<number> {
  let onRequest = (): void => {};
  const model = await startModelServer({ record: false, respond: () => void onRequest() });
  try {
    await rig.serve(model.env);
    const samples: number[] = [];
    for (let index = 0; index < LATENCY_SAMPLES; index++) {
      const start = performance.now();
      await new Promise<void>((resolve) => {
        onRequest = resolve;
        void publish(client, index);
      });
      samples.push(performance.now() - start);
      await sleep(20);
    }
    return Number(samples.sort((a, b) => a - b)[LATENCY_SAMPLES / 2]?.toFixed(1));
  } finally {
    await model.close();
  }
}

async function throughput(
  rig: Rig,
  client: MqttClient,
  messages: number,
): Promise<Omit<MqttFigures, 'medianLatencyMs'>> {
  const { child, get } = await rig.serve(await rig.model());
  const mibByTenth: number[] = [];
  const before = resourcesOf(child);
  const start = performance.now();
  for (let sent = 0; sent < messages; sent += PUBLISHED_AT_ONCE)
    await Promise.all(
      Array.from({ length: Math.min(PUBLISHED_AT_ONCE, messages - sent) }, (_, index) =>
        publish(client, index),
      ),
    );
  while (mibByTenth.length < 10) {
    await sleep(250);
    const { total_runs: runs, success_rate: rate } = (await get('/agents/a')).stats;
    if (runs > 0 && rate < 1) throw new Error(`Some of the first ${runs} runs failed.`);
    while (runs >= ((mibByTenth.length + 1) * messages) / 10 && mibByTenth.length < 10)
      mibByTenth.push(resourcesOf(child).mib);
  }
  return {
    runsPerSecond: Math.round(messages / ((performance.now() - start) / 1000)),
    cpuMsPerRun: ((resourcesOf(child).cpuS - before.cpuS) * 1000) / messages,
    mibByTenth,
  };
}

async function withBroker<T>(work: (rig: Rig, client: MqttClient) => Promise<T>): Promise<T> {
  const broker = await startBroker();
  const client = await mqtt.connectAsync(broker.url);
  (client.stream as Socket).setNoDelay();
  const files = {
    ...memberAgent('a', { toml: 'daily_cost_usd = 10000', tables: trigger() }),
    'edd.config.json': { connectors: { plant: { url: broker.url } } },
  };
  try {
    return await withRig(files, (rig) => work(rig, client));
  } finally {
    await client.endAsync(true);
    await broker.close();
  }
}

/** The agent has the default concurrency and backlog. */
export async function benchMqtt({ messages = 100_000 } = {}): Promise<MqttFigures> {
  const medianLatencyMs = await withBroker(latency);
  return { ...(await withBroker((rig, client) => throughput(rig, client, messages))), medianLatencyMs };
}
