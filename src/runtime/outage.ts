import { type EddError, isEddError } from '../core/errors.ts';

/** Failures that say nothing about the message, and will meet the next one too. */
const OUTAGE =
  /^(CONNECTOR_FAILED|(NO|BAD)_API_KEY|MODEL_(QUOTA|RATE_LIMITED|TIMEOUT|UNAVAILABLE|UNKNOWN|UNREACHABLE))$/;
const FAILURES_BEFORE_PAUSE = 10;
const PAUSE_MS = 5000;

/** Keeps an outage of the model or of a connector from failing a whole backlog in seconds. */
export interface OutageWatch {
  /** Hears how each run ended. */
  note(error: unknown): void;
  /** What failed the last run, if that was an outage. */
  cause(): EddError | undefined;
  paused(): boolean;
}

export function watchForOutage(): OutageWatch {
  let cause: EddError | undefined;
  let inARow = 0;
  let lastAt = 0;
  return {
    note(error) {
      cause = isEddError(error) && OUTAGE.test(error.code) ? error : undefined;
      inARow = cause ? inARow + 1 : 0;
      lastAt = performance.now();
    },
    cause: () => cause,
    paused: () => inARow >= FAILURES_BEFORE_PAUSE && performance.now() - lastAt < PAUSE_MS,
  };
}
