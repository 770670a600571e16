import { EddError } from '../../core/errors.ts';
import type { ServerContext } from '../request.ts';

/** Aborts when the client goes away, so that nothing is paid for that nobody waits for. */
export function hangUpSignal(c: ServerContext): AbortSignal {
  const controller = new AbortController();
  const reason = new EddError('CANCELLED', 'The client went away.', { incomplete: true });
  c.env.outgoing.once('close', () => controller.abort(reason));
  return controller.signal;
}
