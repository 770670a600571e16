import { codeOf, EddError, messageOf } from '../../core/errors.ts';
import { redact } from '../../core/secrets.ts';
import type { Connector } from './connector.ts';

/** No wording by the model can cure this, so it ends the run, which must not read as a success. */
export function connectorFailure(
  { name, address }: Connector,
  what: string,
  cause?: unknown,
  hint = `Check the server, and connectors.${name} in edd.config.json. edd connects again by itself.`,
): EddError {
  // Failing on every address of a host gives an error with a code and no message.
  const why = cause === undefined ? '' : `: ${messageOf(cause) || codeOf(cause)}`;
  return new EddError('CONNECTOR_FAILED', redact(`The connector ${name} (${address}) ${what}${why}.`), {
    incomplete: true,
    hint,
  });
}
