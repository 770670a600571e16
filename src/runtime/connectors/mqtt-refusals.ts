// How a broker says no.
import type { IDisconnectPacket } from 'mqtt';

/** As MQTT 3.1.1 and MQTT 5 number it. */
const UNSUPPORTED_VERSION: unknown[] = [0x01, 0x84];

/** The broker's own answers have a number for a code, and the network's a word. */
export function isRefusal(error: unknown): boolean {
  return typeof (error as { code?: unknown }).code === 'number';
}

export function isVersionRefusal(error: unknown): boolean {
  return UNSUPPORTED_VERSION.includes((error as { code?: unknown }).code);
}

/** Why the broker ended the connection. `names` is the library's `ReasonCodes`. */
export function disconnection(
  { reasonCode = 0, properties }: IDisconnectPacket,
  names: Record<number, string>,
): Error {
  return new Error(properties?.reasonString || names[reasonCode] || `reason code ${reasonCode}`);
}
