import type { IClientOptions } from 'mqtt';
import type { Connector } from './connector.ts';

/** For `mqtt.connect(options)`: where the broker is and how to sign in. The client's id and session are the caller's. */
export function mqttOptions({ scheme, host, port, url, username, password, tls }: Connector): IClientOptions {
  return {
    protocol: scheme as IClientOptions['protocol'],
    host,
    port,
    ...(scheme.startsWith('ws') && { path: url.pathname + url.search }),
    username,
    password,
    ...tls,
    protocolVersion: 5,
    connectTimeout: 10_000,
    reconnectPeriod: 1000,
    reconnectOnConnackError: true,
  };
}
