import { randomBytes } from 'node:crypto';
import type { AgentRow, Db, Tables } from './schema.ts';

export type Subscription = Tables['edd_subscriptions'];

export interface AgentQueries {
  agents(): Promise<AgentRow[]>;
  /** Gives the row that has the name, whichever server made it. */
  addAgent(name: string, file: string): Promise<AgentRow>;
  updateAgent(key: string, change: Partial<AgentRow>): Promise<void>;
  subscriptions(agent: string): Promise<Subscription[]>;
  saveSubscription(subscription: Subscription): Promise<void>;
}

export function agentQueries(db: Db): AgentQueries {
  return {
    agents: () => db.selectFrom('edd_agents').selectAll().execute(),
    addAgent: (name, file) =>
      db
        .insertInto('edd_agents')
        .values({
          key: randomBytes(6).toString('hex'),
          name,
          file,
          stopped: 0,
          created_at: new Date().toISOString(),
        })
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ file }))
        .returningAll()
        .executeTakeFirstOrThrow(),
    updateAgent: async (key, change) =>
      void (await db.updateTable('edd_agents').set(change).where('key', '=', key).execute()),
    subscriptions: (agent) =>
      db.selectFrom('edd_subscriptions').where('agent', '=', agent).selectAll().execute(),
    async saveSubscription(subscription) {
      await db
        .insertInto('edd_subscriptions')
        .values(subscription)
        .onConflict((conflict) => conflict.columns(['agent', 'client_id']).doUpdateSet(subscription))
        .execute();
    },
  };
}
