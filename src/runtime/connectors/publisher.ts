import { randomUUID } from 'node:crypto';
import type { MqttClient } from 'mqtt';
import { abortable, sleep } from '../../models/abort.ts';
import type { Connector } from './connector.ts';
import { TIME_UP, withDeadline } from './deadline.ts';
import { connectorFailure } from './failure.ts';
import { mqttOptions } from './mqtt-options.ts';
import { disconnection, isRefusal, isVersionRefusal } from './mqtt-refusals.ts';

const RETRY_MS = 250;
const NEEDS_MQTT_5 =
  'does not speak MQTT 5, which mqtt.publish needs: an MQTT 3.1.1 broker acknowledges even a message that it refuses';

export interface Publisher {
  /** Resolves once the broker has acknowledged the message. After a rejection, it is never sent again. */
  publish(topic: string, payload: string, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

interface Link {
  client: MqttClient;
  /** Aborts, with the reason, when the connection ends. */
  lost: AbortSignal;
  unacknowledged: Set<Promise<unknown>>;
}

/** The library does not keep to the broker's Receive Maximum, and a broker may disconnect a client that exceeds it. */
async function send(
  { client, lost, unacknowledged }: Link,
  topic: string,
  payload: string,
  limit: AbortSignal,
): Promise<void> {
  while (unacknowledged.size >= (client.serverProperties?.receiveMaximum || 0xffff))
    await abortable(Promise.race(unacknowledged), lost, limit);
  const sent = client.publishAsync(topic, payload, { qos: 1 });
  const answered: Promise<unknown> = Promise.allSettled([sent]).then(() => unacknowledged.delete(answered));
  unacknowledged.add(answered);
  await abortable(sent, lost, limit);
}

async function connect(connector: Connector, timeoutMs: number, onLost: () => void): Promise<Link> {
  const { default: mqtt } = await import('mqtt');
  // A client that reconnected by itself would later send the messages of runs that were told of a failure.
  const client = mqtt.connect({
    ...mqttOptions(connector),
    clientId: `edd-${randomUUID()}`,
    reconnectPeriod: 0,
    connectTimeout: timeoutMs,
  });
  const lost = new AbortController();
  const end = (reason: Error): void => {
    if (lost.signal.aborted) return;
    lost.abort(reason);
    onLost();
    client.end(true);
  };
  client.on('error', end).on('close', () => end(new Error('the connection was closed')));
  client.on('disconnect', (packet) => end(disconnection(packet, mqtt.ReasonCodes)));
  await abortable(new Promise((resolve) => client.once('connect', resolve)), lost.signal);
  return { client, lost: lost.signal, unacknowledged: new Set() };
}

/** Connects on the first message, and again whenever the connection has gone. */
export function openPublisher(connector: Connector, timeoutS: number): Publisher {
  let link: Promise<Link> | undefined;

  async function deliver(topic: string, payload: string, limit: AbortSignal): Promise<void> {
    let trouble: unknown;
    let sends = 0;
    for (;;) {
      let current: Link | undefined;
      try {
        limit.throwIfAborted();
        link ??= connect(connector, timeoutS * 1000, () => {
          link = undefined;
        });
        current = await abortable(link, limit);
        sends++;
        await send(current, topic, payload, limit);
        return;
      } catch (error) {
        if (limit.aborted && limit.reason !== TIME_UP) throw error;
        if (isVersionRefusal(error))
          throw connectorFailure(
            connector,
            NEEDS_MQTT_5,
            undefined,
            'Turn MQTT 5 on at the broker, or upgrade it.',
          );
        if (isRefusal(error)) throw connectorFailure(connector, `refused to publish to "${topic}"`, error);
        if (error !== TIME_UP) trouble = error;
        // A connection that gives no answer is dead, whatever the socket says.
        else current?.client.stream.destroy();
        // The first loss may be that of an idle connection. A second is more likely the message's doing.
        if (limit.aborted || sends > 1) {
          const what =
            sends > 0 ? 'did not acknowledge the message' : `could not be reached in ${timeoutS} s`;
          throw connectorFailure(connector, what, trouble);
        }
        await sleep(RETRY_MS, limit).catch(() => {});
      }
    }
  }

  return {
    publish: (topic, payload, signal) =>
      withDeadline(timeoutS * 1000, signal, (limit) => deliver(topic, payload, limit)),
    async close() {
      const open = await link?.catch(() => undefined);
      await open?.client.endAsync(true);
    },
  };
}
