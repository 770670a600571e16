// What edd and the thread of a plugin say to each other.
import type { MemberAgentSettings } from '../../agents/members/settings.ts';
import type { Json } from '../../core/json.ts';

/** The places in an Int32Array that both threads share. Unlike messages, it works while the guest is in a loop. */
export const SHARED = {
  /** The guest raises it whenever it is free to. */
  beat: 0,
  /** The ticket of the next turn to start. Whoever moves it past a ticket decides whether that turn starts. */
  ticket: 1,
  /** One of `STOP`. */
  stop: 2,
} as const;

/** Whose loops the guards throw out of. */
export const STOP = { none: 0, strays: 1, any: 2 } as const;

export const LOOP_GUARD = '__eddLoopGuard';

export interface LoadCall {
  op: 'load';
  module: string;
  config: MemberAgentSettings;
  shared: Int32Array;
}

export interface TurnCall {
  op: 'turn';
  ticket: number;
  session: string;
  turnId: string;
  message: Json;
  /** The `seq` before this turn's message. */
  head: number;
  /** Make a new instance, even if the session has one. */
  fresh: boolean;
}

export type GuestCall = LoadCall | TurnCall | { op: 'forget'; sessions: string[] };

/** Null when the turn's ticket had been taken back. */
export type TurnReturn = { kind: 'complete' | 'input_required'; value: Json } | null;
