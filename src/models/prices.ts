import type { ModelPrice } from '@pydantic/genai-prices';
import type { Config } from '../core/config.ts';
import { requireLazily } from '../core/package.ts';
import { NO_USAGE, type Usage } from '../core/usage.ts';
import type { Tokens } from './failure.ts';
import { DEFAULT_MODEL, parseModelId } from './ids.ts';

/** US dollars for some tokens of one model. */
export type Price = (tokens: Partial<Tokens>) => number;

/** What the price package lacks, as of January 2027. */
const OWN_PRICES: Config['prices'] = { [DEFAULT_MODEL]: { input: 1.5, output: 7.5 } };

function ratesOf(id: string, config: Config): ModelPrice | undefined {
  const { provider, name } = parseModelId(id);
  const own = config.prices?.[id] ?? config.prices?.[name] ?? OWN_PRICES?.[name];
  if (own) return { input_mtok: own.input, output_mtok: own.output, cache_read_mtok: own.cached_input };
  const { calcPrice }: typeof import('@pydantic/genai-prices') = requireLazily('@pydantic/genai-prices');
  const rates = calcPrice({}, name, { providerId: provider.replace(/-.*/, '') })?.model_price;
  return rates?.input_mtok === undefined ? undefined : rates;
}

/** Null when the price is unknown. The config wins over the price package. */
export function priceOf(id: string, config: Config): Price | null {
  const rates = ratesOf(id, config);
  if (!rates) return null;
  return ({ input = 0, output = 0, cached = 0, searches = 0 }) => {
    const rate = (unit: string): number | undefined => {
      const price = rates[unit];
      if (typeof price !== 'object') return price;
      // A long prompt makes the whole request dearer.
      return price.tiers.findLast(({ start }) => input > start)?.price ?? price.base;
    };
    const perInput = rate('input_mtok') ?? 0;
    const perMillion =
      (input - cached) * perInput +
      cached * (rate('cache_read_mtok') ?? perInput) +
      output * (rate('output_mtok') ?? 0);
    return perMillion / 1e6 + (searches * (rate('web_searches_kcount') ?? 0)) / 1e3;
  };
}

/** One request's usage. A request that failed outright has no tokens, and is free. */
export function usageOf(tokens: Tokens | undefined, price: Price | null): Usage {
  if (!tokens) return { ...NO_USAGE, requests: 1 };
  return {
    requests: 1,
    cached: 0,
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cached_tokens: tokens.cached,
    cost_usd: price ? price(tokens) : null,
  };
}
