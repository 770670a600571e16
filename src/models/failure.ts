import { EddError } from '../core/errors.ts';
import { redact } from '../core/secrets.ts';
import type { Usage } from '../core/usage.ts';

/** What is to be done about a request that got no answer. */
type Remedy =
  /** The same request may well work in a moment. */
  | 'retry'
  /** The same, but all requests must slow down. */
  | 'slow'
  /** Only this request is lost. */
  | 'none'
  /** No request to this model can work. */
  | 'stop';

/** What a provider charges for. `cached` is part of `input`. */
export interface Tokens {
  input: number;
  output: number;
  cached: number;
  searches: number;
}

interface FailureDetails {
  remedy: Remedy;
  hint?: string;
  /** How long the server asked to be left alone. */
  delayMs?: number;
  /** A blocked or cut-off reply is still charged for. */
  tokens?: Tokens;
  /** Those tokens, once they are priced. */
  usage?: Usage;
}

export type ModelFailure = EddError & FailureDetails;

export function modelFailure(code: string, message: string, details: FailureDetails): ModelFailure {
  return Object.assign(new EddError(code, redact(message), { incomplete: true }), details);
}

export function isModelFailure(error: unknown): error is ModelFailure {
  return error instanceof EddError && 'remedy' in error;
}

/** What a request was charged although it got no answer. */
export function chargeFor(error: unknown): Usage | undefined {
  return isModelFailure(error) ? error.usage : undefined;
}

/** An HTTP 200 that holds no answer. `reason` is the provider's own word for why. */
export function noAnswer(kind: 'cut off' | 'other', reason: string, tokens: Tokens): ModelFailure {
  return kind === 'cut off'
    ? modelFailure('MODEL_CUT_OFF', `The model's reply was cut off at its token limit (${reason}).`, {
        remedy: 'none',
        tokens,
        hint: 'Ask for less, or allow more tokens.',
      })
    : modelFailure('MODEL_NO_ANSWER', `The model gave no answer (${reason}).`, { remedy: 'none', tokens });
}

export function unsupported(provider: string, setting: string, hint: string): EddError {
  return new EddError('MODEL_UNSUPPORTED', `${provider} cannot honour ${setting}.`, {
    hint,
    incomplete: true,
  });
}

/**
 * A model's credentials are missing, or its provider refused them.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AuthenticationError, createAuthenticatedModel } from 'edd-agent-tools';
 *
 * delete process.env.ANTHROPIC_API_KEY;
 * assert.throws(() => createAuthenticatedModel('anthropic:claude-sonnet-5-5'), AuthenticationError);
 * ```
 */
export class AuthenticationError extends EddError {
  readonly remedy: Remedy = 'stop';

  constructor(code: 'NO_API_KEY' | 'BAD_API_KEY', message: string, hint: string) {
    super(code, redact(message), { hint, incomplete: true });
    this.name = 'AuthenticationError';
  }
}
