import { EddError, type ErrorDetails } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import type { UserFunction } from '../../evalsets/case.ts';
import type { ModelSource } from '../../models/model.ts';

export interface GradingContext {
  /** Gives the judge for the model that an evalset names, or for none. `--judge` is already applied. */
  judge: ModelSource;
  callUserFunction(fn: UserFunction, argument: Json): Promise<Json>;
  signal: AbortSignal;
}

/** An error that makes the case `error`: neither a pass nor the skill's failure. */
export function cannotGrade(code: string, message: string, details: ErrorDetails = {}): EddError {
  return new EddError(code, message, { ...details, incomplete: true });
}

/** `Promise.all`, but it waits for the rest after a rejection, so that paid replies are counted and cached. */
export async function allFinished<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
