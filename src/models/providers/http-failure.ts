import type { IncomingHttpHeaders } from 'node:http';
import type { EddError } from '../../core/errors.ts';
import { truncate } from '../../core/text.ts';
import { AuthenticationError, modelFailure } from '../failure.ts';
import type { Connection } from './adapter.ts';

const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/;
/** Gemini's daily and zero quotas, then Vertex's, OpenAI's and Anthropic's. No wait lifts them. */
const SPENT_QUOTA =
  /PerDay|limit: 0\b(?!\.\d)|"quota_limit_value":\s*"0"|insufficient_quota|credit balance is too low|API usage limits|enforced_spend_limit_reached/;
/** OpenAI's 429 for one request that is larger than a whole minute's allowance of tokens. */
const NEVER_FITS = /Request too large/;

interface HttpError {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** All providers say `{error: {message}}`, Google at times in a list. Proxies and local servers say anything. */
function messageIn(text: string): string {
  try {
    const [body] = [JSON.parse(text)].flat();
    return [body.error?.message, body.error, body.message].find((said) => typeof said === 'string') ?? text;
  } catch {
    return text.replace(/<[^<>]*>/g, ' ');
  }
}

function delayIn({ headers, text }: HttpError): number | undefined {
  const after = headers['retry-after'] ?? '';
  const delayMs = [
    Number(headers['retry-after-ms']),
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1]) * 1000,
    Number(after || Number.NaN) * 1000,
    Date.parse(after) - Date.now(),
  ].find(Number.isFinite);
  return delayMs === undefined ? undefined : Math.max(0, delayMs);
}

/** What an HTTP error means for this request and for the others. */
export function httpFailure(
  error: HttpError,
  { name, endpoint }: Pick<Connection, 'name' | 'endpoint'>,
): EddError {
  const { status, text } = error;
  // Hidden before the cut, which could leave half of it.
  const whole =
    endpoint.key && endpoint.key.length > 6
      ? messageIn(text).replaceAll(endpoint.key, '[redacted]')
      : messageIn(text);
  const words = truncate(whole.replace(/\s+/g, ' ').trim(), 300).replace(/\.$/, '');
  const said = `(HTTP ${status}${words && `: ${words}`}).`;

  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(text))) {
    return new AuthenticationError(
      'BAD_API_KEY',
      `The provider refused the credentials ${said}`,
      endpoint.keyHint,
    );
  }
  if (status === 404 || status === 405 || status < 400) {
    const hint = `Check the model's name${endpoint.official ? '' : ' and the base URL'}, or choose another with --model.`;
    return modelFailure('MODEL_UNKNOWN', `The provider has no model "${name}" ${said}`, {
      remedy: 'stop',
      hint,
    });
  }
  if (status === 402 || (status < 500 && SPENT_QUOTA.test(text))) {
    const hint =
      'Run again when it renews, raise it with the provider, or choose another model with --model.';
    return modelFailure('MODEL_QUOTA', `The daily quota or the credit is used up ${said}`, {
      remedy: 'stop',
      hint,
    });
  }
  if (status === 429 && !NEVER_FITS.test(text)) {
    const hint = 'Lower --rpm, or run again later.';
    return modelFailure('MODEL_RATE_LIMITED', `Rate limited ${said}`, {
      remedy: 'slow',
      hint,
      delayMs: delayIn(error),
    });
  }
  if (status >= 500 || status === 408 || status === 409) {
    const details = { remedy: 'retry', hint: 'Run again later.', delayMs: delayIn(error) } as const;
    return modelFailure('MODEL_UNAVAILABLE', `The provider failed ${said}`, details);
  }
  // An unserved region or an account without billing.
  const remedy = text.includes('FAILED_PRECONDITION') ? 'stop' : 'none';
  return modelFailure('MODEL_REJECTED', `The provider rejected the request ${said}`, { remedy });
}
