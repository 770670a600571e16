// The API of a running server, for the command line.
import { codeOf, EddError, messageOf } from '../core/errors.ts';
import { envValue, type Project } from '../core/project.ts';
import type { ErrorBody } from '../runtime/wire.ts';
import { readAddress } from './address.ts';

/** Above the time that a delete of a long history takes. */
const TIMEOUT_MS = 300_000;

/** `path` starts after /api. It rejects with the server's own error. */
export type ApiCall = <T>(method: string, path: string, body?: unknown) => Promise<T>;

export function connectToServer(project: Project, given?: string): ApiCall {
  const address = readAddress(project);
  const url = given ?? address?.url;
  const hint = 'Start one with edd serve, or name one with --url.';
  if (!url) throw new EddError('NO_SERVER', 'No server is running for this project.', { hint });
  if (!/^https?:/.test(url) || !URL.canParse(url))
    throw new EddError('USAGE', `"${url}" is not a server's address.`, {
      hint: 'Write http://127.0.0.1:<port>.',
    });
  const { origin, hash } = new URL(url);
  const made = origin === address?.url ? address.token : undefined;
  const token = new URLSearchParams(hash.slice(1)).get('token') ?? made ?? envValue(project, 'EDD_TOKEN');

  return async <T>(method: string, path: string, body?: unknown): Promise<T> => {
    let reply: Partial<ErrorBody>;
    let response: Response;
    try {
      response = await fetch(`${origin}/api${path}`, {
        method,
        headers: { authorization: `Bearer ${token ?? ''}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      reply = await response.json();
    } catch (error) {
      const why = codeOf((error as Error).cause) ?? messageOf(error);
      throw new EddError('NO_SERVER', `No edd server answers at ${origin}: ${why}.`, {
        hint,
        incomplete: true,
      });
    }
    if (response.ok) return reply as T;
    const {
      code = 'HTTP_ERROR',
      message = `The server answered ${response.status}.`,
      ...details
    } = reply.error ?? {};
    throw new EddError(code, message, { ...details, incomplete: response.status >= 500 });
  };
}
