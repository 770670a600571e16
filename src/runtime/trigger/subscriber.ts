// One persistent session at a broker.
import mqtt, { type IClientOptions, type IConnackPacket, type IPublishPacket, type MqttClient } from 'mqtt';
import type { EddError } from '../../core/errors.ts';
import type { Connector } from '../connectors/connector.ts';
import { connectorFailure } from '../connectors/failure.ts';
import { mqttOptions } from '../connectors/mqtt-options.ts';
import { disconnection, isRefusal, isVersionRefusal } from '../connectors/mqtt-refusals.ts';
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
const MQTT_3_1_1 = 4;
const NO_AUTOMATIC_ACK = new Error('acknowledged later');
const [SEND_RETAINED, SKIP_RETAINED] = [0, 2];

export interface SubscriberOptions {
  connector: Connector;
  wanted: Subscription;
  /** What this client id last subscribed to. */
  known: Subscription | undefined;
  onSubscribed(granted: Subscription): Promise<void>;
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
  /** MQTT 3.1.1 cannot ask the broker to leave retained messages out. */
  let skipsRetained = false;

  function fail(what: string, cause?: unknown, hint?: string): void {
    failed = true;
    if (!closing) onState(connectorFailure(connector, what, cause, hint));
  }

  // The library reads no further packet, not even a ping's answer, until this calls back, and then sends
  // the acknowledgement unless it is given an error. So it calls back at once, and acknowledges by itself.
  client.handleMessage = (packet, callback) => {
    const { stream } = client;
    const { qos, messageId = 0 } = packet;
    const size = packet.payload.length + MESSAGE_OVERHEAD;
    heldBytes += size;
    const received = (skipsRetained && packet.retain) || receive(packet);
    // In the order of arrival, as the standard requires, and only on the connection that brought the message.
    acknowledged = Promise.all([received, acknowledged]).then(([stored]) => {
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

  /** Resolves to the QoS that the broker granted. */
  async function listen({ sessionPresent }: IConnackPacket): Promise<number> {
    const { filter, qos } = wanted;
    const isSame = subscribed?.filter === filter;
    const isOld = client.options.protocolVersion === MQTT_3_1_1;
    if (isOld && isSame && sessionPresent && subscribed?.qos === qos) return qos;
    skipsRetained = isOld && isSame;
    if (subscribed && !isSame) await client.unsubscribeAsync(subscribed.filter);
    const rh = isSame ? SKIP_RETAINED : SEND_RETAINED;
    const [grant] = await client.subscribeAsync(filter, { qos: qos as 0 | 1, rh });
    subscribed = { ...wanted, qos: grant?.qos ?? qos };
    await onSubscribed(subscribed);
    return subscribed.qos;
  }

  function onConnect(connack: IConnackPacket): void {
    clearTimeout(retry);
    [failed, skipsRetained] = [false, false];
    listen(connack).then(
      (granted) => {
        if (granted >= wanted.qos) return onState(undefined);
        const hint = 'Allow QoS 1 at the broker, or accept the loss with qos = 0 in [trigger].';
        fail('granted only QoS 0, so messages are lost while edd is away', undefined, hint);
      },
      (error: unknown) => {
        if (!client.connected || closing) return;
        fail(`did not accept the subscription to "${wanted.filter}"`, error);
        retry = setTimeout(onConnect, RETRY_MS, connack);
      },
    );
  }

  function onError(error: Error): void {
    if (!isVersionRefusal(error) || client.options.protocolVersion === MQTT_3_1_1) {
      fail(isRefusal(error) ? 'turned edd away' : 'could not be reached', error);
    } else if (wanted.filter.startsWith('$share/')) {
      const hint = 'Turn MQTT 5 on at the broker, or run one server on SQLite.';
      fail('does not speak MQTT 5, and MQTT 3.1.1 has no shared subscriptions', undefined, hint);
    } else {
      // The library reconnects with these options, and the close that comes first is no news.
      client.options.protocolVersion = MQTT_3_1_1;
      failed = true;
    }
  }

  client.on('connect', onConnect).on('error', onError);
  client.on('disconnect', (packet) => fail('ended the connection', disconnection(packet, mqtt.ReasonCodes)));
  client.on('close', () => failed || fail('closed the connection'));
  client.on('reconnect', () => {
    failed = false;
  });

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
  for (const protocolVersion of [5, MQTT_3_1_1] as const) {
    let failure: unknown;
    const options = { clientId, protocolVersion, clean: true, reconnectPeriod: 0, connectTimeout: 2000 };
    const client = connect(connector, options).on('error', (error) => {
      failure = error;
    });
    await new Promise<void>((resolve) => client.once('close', resolve).once('connect', () => client.end()));
    if (!failure || !isVersionRefusal(failure)) return;
  }
}
