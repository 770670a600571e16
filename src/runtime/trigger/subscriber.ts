// One persistent session at a broker.
import mqtt, { type IClientOptions, type IPublishPacket, type MqttClient } from 'mqtt';
import type { EddError } from '../../core/errors.ts';
import type { Connector } from '../connectors/connector.ts';
import { connectorFailure } from '../connectors/failure.ts';
import { mqttOptions } from '../connectors/mqtt-options.ts';
import type { Subscription } from '../store/agents.ts';

const SESSION_EXPIRY_S = 7 * 86_400;
const KEEPALIVE_S = 30;
/** Messages that the broker may send ahead of our acknowledgements. */
const RECEIVE_MAXIMUM = 128;
/** QoS 0 has no such window, so past this much in memory the socket is no longer read. */
const MAX_HELD_BYTES = 16 * 2 ** 20;
const MESSAGE_OVERHEAD = 2048;
const RETRY_MS = 5000;
const PUBACK = 0x40;
const NO_AUTOMATIC_ACK = new Error('acknowledged later');
const [SEND_RETAINED, SKIP_RETAINED] = [0, 2];

export interface SubscriberOptions {
  connector: Connector;
  wanted: Subscription;
  /** What this client id last subscribed to. */
  known: Subscription | undefined;
  onSubscribed(): Promise<void>;
  /** Resolves to whether the message is stored. Messages are given in order. */
  receive(packet: IPublishPacket): Promise<boolean>;
  /** Undefined means that it listens. */
  onState(failure: EddError | undefined): void;
}

export interface Subscriber {
  /** Acknowledges what is stored, and leaves the rest with the broker. */
  close(): Promise<void>;
}

function connect(connector: Connector, options: IClientOptions): MqttClient {
  try {
    return mqtt.connect({ ...mqttOptions(connector), ...options });
  } catch (error) {
    // A certificate or key that cannot be read.
    throw connectorFailure(connector, 'cannot be used', error);
  }
}

export function subscribe({
  connector,
  wanted,
  known,
  onSubscribed,
  receive,
  onState,
}: SubscriberOptions): Subscriber {
  const client = connect(connector, {
    clientId: wanted.client_id,
    clean: false,
    resubscribe: false,
    keepalive: KEEPALIVE_S,
    // Otherwise it keeps a buffer for each of the 65,536 packet ids.
    writeCache: false,
    properties: { sessionExpiryInterval: SESSION_EXPIRY_S, receiveMaximum: RECEIVE_MAXIMUM },
  });
  let subscribed = known;
  let acknowledged: Promise<unknown> = Promise.resolve();
  let heldBytes = 0;
  let resume: (() => void) | undefined;
  let retry: NodeJS.Timeout | undefined;
  let closing = false;
  let failed = false;

  function fail(what: string, cause?: unknown): void {
    failed = true;
    if (!closing) onState(connectorFailure(connector, what, cause));
  }

  // The library reads no further packet, not even a ping's answer, until this calls back, and then sends
  // the acknowledgement unless it is given an error. So it calls back at once, and acknowledges by itself.
  client.handleMessage = (packet, callback) => {
    const { stream } = client;
    const { qos, messageId = 0 } = packet;
    const size = packet.payload.length + MESSAGE_OVERHEAD;
    heldBytes += size;
    // In the order of arrival, as the standard requires, and only on the connection that brought the message.
    acknowledged = Promise.all([receive(packet), acknowledged]).then(([stored]) => {
      if (stored && qos > 0 && stream.writable)
        stream.write(Buffer.from([PUBACK, 2, messageId >> 8, messageId & 0xff]));
      heldBytes -= size;
      if (heldBytes < MAX_HELD_BYTES) resume?.();
    });
    const proceed = (): void => {
      resume = undefined;
      callback(qos > 0 ? NO_AUTOMATIC_ACK : undefined);
    };
    if (heldBytes < MAX_HELD_BYTES) proceed();
    else resume = proceed;
  };
  // While the socket is not read no ping is answered, which must not count as a dead broker.
  const pings = setInterval(() => {
    if (!resume || !client.connected) return;
    client.reschedulePing(true);
    client.sendPing();
  }, KEEPALIVE_S * 300);

  async function listen(): Promise<void> {
    const { filter, qos } = wanted;
    const isSame = subscribed?.filter === filter;
    if (subscribed && !isSame) await client.unsubscribeAsync(subscribed.filter);
    await client.subscribeAsync(filter, { qos: qos as 0 | 1, rh: isSame ? SKIP_RETAINED : SEND_RETAINED });
    subscribed = wanted;
    await onSubscribed();
  }

  function onConnect(): void {
    clearTimeout(retry);
    failed = false;
    listen().then(
      () => onState(undefined),
      (error: unknown) => {
        if (!client.connected || closing) return;
        fail(`did not accept the subscription to "${wanted.filter}"`, error);
        retry = setTimeout(onConnect, RETRY_MS);
      },
    );
  }

  client.on('connect', onConnect);
  client.on('error', (error) => fail('could not be reached', error));
  client.on('close', () => failed || fail('closed the connection'));

  return {
    async close() {
      closing = true;
      clearTimeout(retry);
      clearInterval(pings);
      await acknowledged;
      const force = setTimeout(() => client.stream.destroy(), 1000);
      await client.endAsync(!client.connected || Object.keys(client.outgoing).length > 0);
      clearTimeout(force);
    },
  };
}

/** Has the broker forget a session and the messages that it keeps for it. If it cannot, they expire. */
export async function dropSession(connector: Connector, clientId: string): Promise<void> {
  const options = {
    clientId,
    clean: true,
    reconnectPeriod: 0,
    connectTimeout: 2000,
  };
  const client = connect(connector, options).on('error', () => {});
  await new Promise<void>((resolve) => client.once('close', resolve).once('connect', () => client.end()));
}
