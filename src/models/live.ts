import { type EddError, isEddError } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import type { Project } from '../core/project.ts';
import { addUsage } from '../core/usage.ts';
import { abortable } from './abort.ts';
import type { Budget } from './budget.ts';
import { resolveEndpoint } from './endpoint.ts';
import { modelFailure } from './failure.ts';
import { parseModelId } from './ids.ts';
import { createLimiter } from './limiter.ts';
import type { CallOptions, Model, ModelOptions, ModelReply, ModelRequest } from './model.ts';
import { priceOf } from './prices.ts';
import { proxyFor } from './proxy.ts';
import { type Retrying, retrying } from './retry.ts';

/** A local server takes requests one at a time, and writes a few tokens a second. */
const TIMEOUT_MS = { hosted: 300_000, local: 900_000 };
const MAX_PAUSES = 8;
const HABITS = {
  eval: { start: 8, ceiling: 128, stopMs: Number.POSITIVE_INFINITY },
  work: { start: 64, ceiling: 256, stopMs: 5000 },
};

export interface LiveModel extends Model {
  stopped(): EddError | undefined;
}

/** A provider may pause a long run of its own tools. Sending the paused message back resumes it. */
async function finishTurn({ send }: Retrying, request: ModelRequest, call: CallOptions): Promise<ModelReply> {
  let { message, modelVersion, usage, sources = [], paused } = await send(request, call);
  for (let pauses = 1; paused; pauses++) {
    if (pauses > MAX_PAUSES) {
      throw modelFailure('MODEL_NO_ANSWER', `The model was still at work after ${MAX_PAUSES} pauses.`, {
        remedy: 'none',
      });
    }
    const next = await send({ ...request, messages: [...request.messages, message] }, call);
    const content = [message.native?.content, next.message.native?.content].flat() as Json;
    message = {
      ...next.message,
      text: message.text + next.message.text,
      native: message.native && { ...message.native, content },
    };
    usage = addUsage(usage, next.usage);
    sources = [...sources, ...(next.sources ?? [])];
    paused = next.paused;
  }
  if (sources.length === 0) return { message, modelVersion, usage };
  return {
    message,
    modelVersion,
    usage,
    sources: [...new Map(sources.map((page) => [page.url, page])).values()],
  };
}

/** A provider's model behind the budget, the limiter and retries. Its SDK loads on the first request. */
export function liveModel(id: string, project: Project, options: ModelOptions, budget: Budget): LiveModel {
  let connection: Promise<Retrying> | undefined;
  let stopped = (): EddError | undefined => undefined;

  async function connect(): Promise<Retrying> {
    const { provider, name } = parseModelId(id);
    const endpoint = resolveEndpoint(project, provider, id);
    const isLocal = provider === 'openai' && !endpoint.official;
    const timeoutMs = options.requestTimeoutMs ?? TIMEOUT_MS[isLocal ? 'local' : 'hosted'];
    const { openAdapter } = await import('./providers/open.ts');
    const proxy = proxyFor(endpoint.url, project.env.shell);
    const adapter = await openAdapter({ provider, name, endpoint, proxy, timeoutMs });
    const { start, ceiling, stopMs } = HABITS[options.purpose];
    const concurrency = options.concurrency ?? project.config.concurrency;
    const limiter = createLimiter({
      start: concurrency ?? start,
      ceiling: concurrency ?? ceiling,
      rpm: options.rpm ?? project.config.rpm,
      slowMs: timeoutMs / 10,
    });
    return retrying(id, budget.meter(adapter, priceOf(id, project.config), id), limiter, {
      ...options,
      stopMs,
    });
  }

  return {
    id,
    stopped: () => stopped(),
    async generate(request, call = {}) {
      connection ??= connect().then(
        (connected) => {
          stopped = connected.stopped;
          return connected;
        },
        (error: unknown) => {
          if (isEddError(error)) stopped = () => error;
          // Signing in may have failed for a passing cause, and a server must not give up for good.
          if (options.purpose === 'work') connection = undefined;
          throw error;
        },
      );
      const connected = await abortable(connection, call.signal);
      if (budget.reached()) throw budget.reached();
      return finishTurn(connected, request, call);
    },
  };
}
