// The messages between edd and a guest that runs users' code. All are plain JSON, so that one protocol
// serves a worker thread and a sandboxed process.
import { EddError, isEddError, messageOf } from '../../core/errors.ts';

/** For a guest of any kind. */
export const MAX_HEAP_MIB = 1024;
export const OUT_OF_MEMORY = `The code used over ${MAX_HEAP_MIB} MiB of memory.`;

export interface WireError {
  code: string;
  message: string;
  hint?: string;
  file?: string;
  line?: number;
  incomplete?: boolean;
}

export type Settlement = { value: unknown; error?: undefined } | { error: WireError };

export interface Call {
  id: number;
  /** A built-in driver's name, or the path of a module whose default export is a `Driver`. */
  driver: string;
  payload: unknown;
  /** A serial call starts only when the serial call before it has settled. */
  serial: boolean;
}

export type ToGuest =
  | { type: 'calls'; calls: Call[] }
  | { type: 'abort'; call: number }
  /** Asks for the serial calls that have not begun. */
  | { type: 'recall' }
  | ({ type: 'answer'; ask: number } & Settlement);

export type FromGuest =
  | { type: 'ready' }
  | { type: 'recalled'; calls: number[] }
  | { type: 'log'; call: number; text: string }
  | { type: 'ask'; call: number; ask: number; service: string; payload: unknown }
  | ({ type: 'done'; call: number; lingering?: boolean } & Settlement);

/** A call's way back to the parent, for what a guest cannot do itself, such as asking a model. */
export interface Link {
  readonly signal: AbortSignal;
  ask<T>(service: string, payload: unknown): Promise<T>;
}

/** Runs one kind of call inside the guest. */
export type Driver<Payload = never> = (payload: Payload, link: Link) => Promise<unknown>;

/** How the parent reaches one guest. */
export interface Channel {
  send(message: ToGuest): void;
  /** Ends the guest at once, even inside a loop. */
  kill(): void;
  /** An idle guest must not keep edd's process alive. */
  keepAlive(busy: boolean): void;
  /** The milliseconds that the guest has spent computing rather than waiting, where that can be known. */
  activeMs?(): number;
}

export type OpenChannel = (listener: {
  onMessage(message: FromGuest): void;
  /** The guest ended by itself. */
  onExit(error: EddError): void;
}) => Channel;

/** The first frame of a stack that lies in a user's TypeScript. */
const USER_FRAME = /^\s+at (?:.*?\()?(?:file:\/\/)?((?:\/|[A-Z]:).*?\.[cm]?tsx?):(\d+):\d+\)?$/m;

export function toWire(error: unknown): WireError {
  if (isEddError(error)) {
    const { code, message, hint, file, line, incomplete } = error;
    return { code, message, hint, file, line, incomplete };
  }
  const [, file, line] = (error instanceof Error && USER_FRAME.exec(error.stack ?? '')) || [];
  return { code: 'THREW', message: messageOf(error), file, line: line ? Number(line) : undefined };
}

export function fromWire(error: WireError): EddError {
  return new EddError(error.code, error.message, error);
}
