import { codeOf, EddError } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.ts';
import { costCap } from './cost-cap.ts';
import { isModelFailure, modelFailure, type Tokens } from './failure.ts';
import type { Caps, ModelRequest } from './model.ts';
import { type Price, usageOf } from './prices.ts';
import type { Adapter, Answer } from './providers/adapter.ts';

export type MeteredAnswer = Answer & { usage: Usage };
export type Metered = (request: ModelRequest, signal?: AbortSignal) => Promise<MeteredAnswer>;

export interface Budget {
  usage(): Usage;
  /** Set once a cap has refused a request. */
  reached(): EddError | undefined;
  countCached(): void;
  /** Prices and counts each request of `adapter`, and refuses those that might pass a cap. */
  meter(adapter: Adapter, price: Price | null, id: string): Metered;
}

export function createBudget({ maxCost, maxRequests }: Caps): Budget {
  let total: Usage = NO_USAGE;
  let reached: EddError | undefined;
  let started = 0;
  /** Unlike `total`, it goes on counting once some model's price is unknown. */
  let spent = 0;

  function refuse(limit: string, flag: string): never {
    reached ??= modelFailure('BUDGET_REACHED', `The cap of ${limit} leaves no room for another request.`, {
      remedy: 'stop',
      hint: `Raise it with ${flag}. Replies that are in the cache are not paid for again.`,
    });
    throw reached;
  }

  function counted(adapter: Adapter, price: Price | null): Metered {
    const record = (tokens?: Tokens): Usage => {
      const usage = usageOf(tokens, price);
      total = addUsage(total, usage);
      spent += usage.cost_usd ?? 0;
      return usage;
    };
    return async (request, signal) => {
      if (reached) throw reached;
      if (started >= maxRequests.value) refuse(plural(maxRequests.value, 'request'), '--max-requests');
      started++;
      try {
        const answer = await adapter(request, signal);
        return { ...answer, usage: record(answer.tokens) };
      } catch (error) {
        // An adapter refuses a setting before it sends anything.
        if (codeOf(error) === 'MODEL_UNSUPPORTED') started--;
        else if (isModelFailure(error) && error.tokens) error.usage = record(error.tokens);
        else record();
        throw error;
      }
    };
  }

  const capped = costCap(
    maxCost,
    () => spent,
    () => refuse(`${maxCost.value} USD`, '--max-cost'),
  );

  return {
    usage: () => total,
    reached: () => reached,
    countCached() {
      total = { ...total, cached: total.cached + 1 };
    },
    meter(adapter, price, id) {
      const send = counted(adapter, price);
      if (!Number.isFinite(maxCost.value)) return send;
      if (price) return price({ input: 1, output: 1 }) > 0 ? capped(send, price) : send;
      if (maxCost.isDefault) return send;
      throw new EddError('PRICE_UNKNOWN', `The cost cap cannot be kept: the price of ${id} is unknown.`, {
        hint: `Add "prices": {"${id}": {"input": 0, "output": 0}} to edd.config.json, in USD per million tokens, or use --max-requests.`,
      });
    },
  };
}
