import { addUsage } from '../core/usage.ts';
import { abortable } from './abort.ts';
import type { Metered, MeteredAnswer } from './budget.ts';
import { isModelFailure } from './failure.ts';
import type { Caps, ModelRequest } from './model.ts';
import { type Price, usageOf } from './prices.ts';
import { digestOf } from './tool-digest.ts';

// The cap is hard because each request holds its worst cost while in flight. So that many fit at once,
// a reply is first given a modest allowance of tokens. One that outgrows it is asked for again.
const ALLOWANCE = { useless: 16, least: 2048, usual: 8192, most: 65_536 };
/** The longest prompt and reply of any model. */
const UNLIMITED = { input: 1_000_000, output: 131_072 };
/** An allowance shrinks so that the money that is free would cover this many like it. */
const COMPANY = 16;

/** Generous: text runs at three or four bytes a token. */
function inputTokensAtMost({ tools = [], ...rest }: ModelRequest): number {
  const media = rest.messages
    .flatMap((message) => (message.role === 'user' ? message.parts : []))
    .reduce((size, part) => size + ('data' in part ? part.data.length : 0), 0);
  const text = tools.reduce(
    (size, tool) => size + digestOf(tool).bytes,
    Buffer.byteLength(JSON.stringify(rest)) - media,
  );
  return text / 2 + media / 20;
}

/** Gives a wrapper for each priced model. All of them draw on one `cap`; `refuse` throws. */
export function costCap(
  cap: Caps['maxCost'],
  spent: () => number,
  refuse: () => never,
): (send: Metered, price: Price) => Metered {
  const holds = new Set<{ usd: number }>();
  const waiting: (() => void)[] = [];

  function free(): number {
    let left = cap.value - spent();
    for (const { usd } of holds) left -= usd;
    return left;
  }

  return (send, price) => {
    /** The dearest request that beat its estimate, as one does whose provider searches the web for it. */
    let surprise = 0;
    /** Under a cap that the user set, nothing is assumed until one reply has shown how the provider counts. */
    let unproven = cap.isDefault ? 0 : price({ input: UNLIMITED.input });

    async function ask(
      request: ModelRequest,
      wanted: number | undefined,
      signal?: AbortSignal,
    ): Promise<MeteredAnswer> {
      const input = inputTokensAtMost(request);
      const inputCost = price({ input });
      const perToken = price({ input, output: 1 }) - inputCost;
      const usd = free();
      const affordable = usd < Math.max(surprise, inputCost) ? 0 : Math.floor((usd - inputCost) / perToken);
      const enough =
        wanted ?? Math.min(ALLOWANCE.usual, Math.max(ALLOWANCE.least, Math.floor(affordable / COMPANY)));
      const isShort = affordable < enough;
      if (isShort && holds.size > 0) {
        await abortable(new Promise<void>((resolve) => waiting.push(resolve)), signal);
        return ask(request, wanted, signal);
      }
      if (isShort && affordable < ALLOWANCE.useless) refuse();

      const allowed = isShort ? Math.min(affordable, ALLOWANCE.most) : enough;
      const estimate = price({ input, output: allowed });
      const hold = { usd: Math.max(estimate, surprise, unproven) };
      holds.add(hold);
      let cutOff: MeteredAnswer['tokens'];
      try {
        // Models differ in the highest limit that they accept, and apply it when none is named.
        const maxTokens = allowed === UNLIMITED.output ? request.maxTokens : allowed;
        const answer = await send({ ...request, maxTokens }, signal);
        const cost = price(answer.tokens);
        if (cost > estimate || answer.tokens.input > input) surprise = Math.max(surprise, cost);
        unproven = 0;
        return answer;
      } catch (error) {
        if (!isModelFailure(error) || error.code !== 'MODEL_CUT_OFF' || allowed === wanted) throw error;
        // Far below the allowance, it was the model's own context that ran out.
        if (!error.tokens || error.tokens.output < allowed / 2) throw error;
        if (isShort) refuse();
        cutOff = error.tokens;
      } finally {
        holds.delete(hold);
        for (const wake of waiting.splice(0)) wake();
      }
      const whole = await ask(request, UNLIMITED.output, signal);
      return { ...whole, usage: addUsage(usageOf(cutOff, price), whole.usage) };
    }

    return (request, signal) => ask(request, request.maxTokens, signal);
  };
}
