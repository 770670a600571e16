import { codeOf, EddError } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.ts';
import { abortable } from './abort.ts';
import { isModelFailure, modelFailure, type Tokens } from './failure.ts';
import type { Caps, ModelRequest } from './model.ts';
import type { Price } from './prices.ts';
import type { Adapter, Answer } from './providers/adapter.ts';

/**
 * The cost cap is hard because every request holds its worst cost while in flight. So that many fit at
 * once, a reply is first allowed only `usual` tokens (`least` when money is short); one that needs more
 * is asked for again, and holds `most`.
 */
const OUTPUT = { least: 2048, usual: 8192, most: 65_536, useless: 16 };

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

/** Generous: text runs at three or four bytes a token. */
function inputTokensAtMost(request: ModelRequest): number {
  const media = request.messages
    .flatMap((message) => (message.role === 'user' ? message.parts : []))
    .reduce((size, part) => size + ('data' in part ? part.data.length : 0), 0);
  return (Buffer.byteLength(JSON.stringify(request)) - media) / 2 + media / 20;
}

function usageOf(tokens: Tokens | undefined, price: Price | null): Usage {
  if (!tokens) return { ...NO_USAGE, requests: 1 };
  const { input, output, cached } = tokens;
  const cost_usd = price ? price(tokens) : null;
  return {
    requests: 1,
    cached: 0,
    input_tokens: input,
    output_tokens: output,
    cached_tokens: cached,
    cost_usd,
  };
}

export function createBudget({ maxCost, maxRequests }: Caps): Budget {
  let total: Usage = NO_USAGE;
  let reached: EddError | undefined;
  let started = 0;
  let spent = 0;
  /** What the requests in flight may still cost. */
  const held = new Set<{ usd: number }>();
  let waiting: (() => void)[] = [];

  function refuse(limit: string, flag: string): never {
    reached ??= modelFailure('BUDGET_REACHED', `The cap of ${limit} is reached.`, {
      remedy: 'none',
      hint: `Raise it with ${flag}. Replies that are in the cache are not paid for again.`,
    });
    throw reached;
  }

  async function send(
    adapter: Adapter,
    price: Price | null,
    request: ModelRequest,
    signal?: AbortSignal,
  ): Promise<MeteredAnswer> {
    if (reached) throw reached;
    if (started >= maxRequests.value) refuse(plural(maxRequests.value, 'request'), '--max-requests');
    started++;
    const record = (tokens?: Tokens): Usage => {
      const usage = usageOf(tokens, price);
      total = addUsage(total, usage);
      spent += usage.cost_usd ?? 0;
      return usage;
    };
    try {
      const answer = await adapter(request, signal);
      return { ...answer, usage: record(answer.tokens) };
    } catch (error) {
      if (codeOf(error) === 'MODEL_UNSUPPORTED') started--;
      else record(isModelFailure(error) ? error.tokens : undefined);
      throw error;
    }
  }

  function capped(adapter: Adapter, price: Price): Metered {
    /** Covers what no estimate sees, such as a provider's own tools. */
    let dearest = 0;

    async function ask(request: ModelRequest, isLong: boolean, signal?: AbortSignal): Promise<MeteredAnswer> {
      const input = inputTokensAtMost(request);
      const inputCost = price({ input });
      const perToken = price({ input, output: 1 }) - inputCost;
      const wanted = request.maxTokens ?? (isLong ? OUTPUT.most : OUTPUT.usual);
      const isFlexible = request.maxTokens === undefined && !isLong;
      let allowed: number;
      for (;;) {
        if (reached) throw reached;
        let free = maxCost.value - spent;
        for (const { usd } of held) free -= usd;
        const affordable =
          free < Math.max(dearest, inputCost) ? 0 : Math.floor((free - inputCost) / perToken);
        allowed = isFlexible ? Math.min(wanted, Math.max(OUTPUT.least, Math.floor(affordable / 16))) : wanted;
        if (allowed <= affordable) break;
        if (held.size === 0) {
          if (affordable < OUTPUT.useless) refuse(`${maxCost.value} USD`, '--max-cost');
          allowed = affordable;
          break;
        }
        await abortable(new Promise<void>((resolve) => waiting.push(resolve)), signal);
      }

      const hold = { usd: Math.max(dearest, price({ input, output: allowed })) };
      held.add(hold);
      try {
        // Models differ in the highest limit that they accept, and apply it when none is named.
        const maxTokens = isLong && allowed === wanted ? undefined : allowed;
        const answer = await send(adapter, price, { ...request, maxTokens }, signal);
        dearest = Math.max(dearest, price(answer.tokens));
        return answer;
      } catch (error) {
        if (codeOf(error) !== 'MODEL_CUT_OFF' || !isModelFailure(error)) throw error;
        // Far below the allowance, it was the model's own context that ran out.
        if ((error.tokens?.output ?? 0) < allowed / 2 || (!isFlexible && allowed === wanted)) throw error;
        if (!isFlexible) refuse(`${maxCost.value} USD`, '--max-cost');
      } finally {
        held.delete(hold);
        for (const wake of waiting) wake();
        waiting = [];
      }
      return ask(request, true, signal);
    }

    return (request, signal) => ask(request, false, signal);
  }

  return {
    usage: () => total,
    reached: () => reached,
    countCached: () => {
      total = { ...total, cached: total.cached + 1 };
    },
    meter(adapter, price, id) {
      const hasCap = Number.isFinite(maxCost.value);
      if (hasCap && !price && !maxCost.isDefault) {
        throw new EddError('PRICE_UNKNOWN', `The cost cap cannot be kept: the price of ${id} is unknown.`, {
          hint: `Add "prices": {"${id}": {"input": 0, "output": 0}} to edd.config.json, in USD per million tokens, or use --max-requests.`,
        });
      }
      if (hasCap && price && price({ input: 1, output: 1 }) > 0) return capped(adapter, price);
      return (request, signal) => send(adapter, price, request, signal);
    },
  };
}
