import { plural } from '../../../src/core/text.ts';
import type { Suite } from '../bench.ts';
import { benchMqtt } from '../mqtt.ts';
import { benchServe, type Throughput } from '../serve.ts';

const describe = ({ turnsPerSecond, peakMib }: Throughput): string =>
  `${plural(turnsPerSecond, 'turn')} a second / ${peakMib} MiB`;

export const serve: Suite = async ({ python, sized }) => {
  const { executor, member, adk } = await benchServe(python, {
    executorTurns: sized(300),
    modelTurns: sized(20),
  });
  return [
    {
      work: '`edd serve`: a trivial executor, 100 sessions, SQLite',
      edd: describe(executor),
      target: '1,000 a second, under 200 MiB',
      met: executor.turnsPerSecond >= 1000 && executor.peakMib < 200,
    },
    {
      work: '`edd serve`: a member agent, instant model, 8 turns at once',
      edd: describe(member),
      peers: adk && [`adk api_server: ${describe(adk)}`],
      ratio: adk && member.turnsPerSecond / adk.turnsPerSecond,
      target: '2x',
      met: adk && member.turnsPerSecond >= 2 * adk.turnsPerSecond,
    },
  ];
};

export const mqtt: Suite = async ({ sized }) => {
  const messages = sized(100_000);
  const { runsPerSecond, mibByTenth, medianLatencyMs } = await benchMqtt({ messages });
  return [
    {
      work: `${plural(messages, 'MQTT message')}, instant model`,
      edd: `${plural(runsPerSecond, 'run')} a second; MiB after each tenth: ${mibByTenth.join(', ')}`,
      target: '500 a second',
      met: runsPerSecond >= 500,
    },
    {
      work: 'from an MQTT message to the model request, idle',
      edd: `${medianLatencyMs} ms`,
      target: 'under 10 ms',
      met: medianLatencyMs < 10,
    },
  ];
};
