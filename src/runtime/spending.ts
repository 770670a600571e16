import { EddError } from '../core/errors.ts';
import type { Usage } from '../core/usage.ts';
import { chargeFor } from '../models/failure.ts';
import type { ModelSource } from '../models/model.ts';
import { today } from './store/runs.ts';

/** An agent's cost today, in UTC, against its cap. */
export interface Spending {
  /** Why no run may start now. */
  capped(): EddError | undefined;
  /** Takes in what the store says, which includes other servers' runs. */
  atLeast(usd: number): void;
  /** The models of one run. A run that has started may finish, unless it spends a whole day's cap by itself. */
  metered(models: ModelSource): ModelSource;
}

export function trackSpending(capUsd: number): Spending {
  let day = today();
  let spent = 0;

  function spentToday(): number {
    if (spent > 0 && day !== today()) spent = 0;
    return spent;
  }
  function set(usd: number): void {
    [day, spent] = [today(), usd];
  }
  const reached = (who: string): EddError =>
    new EddError('DAILY_COST_CAP', `${who} has reached the daily cost cap of $${capUsd}.`, {
      incomplete: true,
      hint: 'Runs start again at midnight UTC. Or raise daily_cost_usd, and restart the agent.',
    });

  return {
    capped: () => (spent >= capUsd && spentToday() >= capUsd ? reached('The agent') : undefined),
    atLeast: (usd) => set(Math.max(spentToday(), usd)),
    metered(models) {
      let own = 0;
      function spend(usage: Usage | undefined): void {
        const cost = usage?.cost_usd ?? 0;
        own += cost;
        set(spentToday() + cost);
      }
      return (id) => {
        const model = models(id);
        return {
          id: model.id,
          async generate(request, options) {
            if (own >= capUsd) throw reached('This run alone');
            try {
              const reply = await model.generate(request, options);
              spend(reply.usage);
              return reply;
            } catch (error) {
              spend(chargeFor(error));
              throw error;
            }
          },
        };
      };
    },
  };
}
