// Queues on pg-boss. A job's id comes from its key, so a key has one job at most, and so one holder.
import { randomUUID } from 'node:crypto';
import type { Pool } from 'pg';
import PgBoss from 'pg-boss';
import { hash } from '../../core/hash.ts';
import { batched } from '../batched.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import { storeFailure } from '../store/open.ts';
import { whileLocked } from '../store/postgres.ts';
import { TRIGGERED_SESSION } from '../store/rows.ts';
import { openNotices } from './notices.ts';
import type { Claim, Exchange, Notice, Queue } from './queue.ts';

const SCHEMA = 'edd_jobs';
/** A job expires this long after its holder last renewed it, and another server then takes it. */
const LEASE_S = 5;
const RENEW_MS = 1000;

interface Held {
  name: string;
  id: string;
  /** Names one holding of a job: each offer has its own `offer`, and each take raises the retry count. */
  holding: string;
  renewedAt: number;
  claim: Claim;
}

// pg-boss 10 can neither extend a job's time nor end a job only if it is still ours, so these use its table.
const OURS = `(name, id) in (select * from unnest($1::text[], $2::uuid[])) and state = 'active'
  and (data->>'offer') || retry_count = any($3)`;
const RETURNING = `returning (data->>'offer') || retry_count as holding`;
const RENEW = `update ${SCHEMA}.job set started_on = now() where ${OURS} ${RETURNING}`;
const FINISH = `delete from ${SCHEMA}.job where ${OURS}`;
const GIVE_BACK = `update ${SCHEMA}.job set state = 'retry' where ${OURS}`;

/** Jobs of one insert are taken in the order of their ids, and a triggered run's key is an ordered id already. */
function jobId(key: string): string {
  return key.startsWith(TRIGGERED_SESSION) ? key.slice(TRIGGERED_SESSION.length) : hash(key);
}

export async function pgBossExchange(pool: Pool, hear: (notice: Notice) => void): Promise<Exchange> {
  const db = { executeSql: (text: string, values: unknown[]) => pool.query(text, values) };
  const inTurn = oneAtATime();
  // Its tables cannot be made by two servers at once.
  const alone = <T>(work: () => Promise<T>): Promise<T> =>
    inTurn(() => whileLocked(pool, work)).catch((error: unknown) => Promise.reject(storeFailure(error)));
  // Jobs are deleted when they finish, so of its upkeep only `expire` is needed, and sooner than it would run.
  const boss = await alone(() =>
    new PgBoss({ db, schema: SCHEMA, supervise: false, schedule: false }).start(),
  );
  const notices = openNotices(pool, hear);
  const held = new Set<Held>();

  const onJobs = (statement: string, jobs: Held[]): Promise<{ rows: { holding: string }[] }> =>
    pool.query(statement, [
      jobs.map(({ name }) => name),
      jobs.map(({ id }) => id),
      jobs.map(({ holding }) => holding),
    ]);
  const settle = (statement: string): ((job: Held) => Promise<void>) => {
    const send = batched(async (jobs: Held[]) => void (await onJobs(statement, jobs)));
    // If this fails the job is no longer renewed, and expires.
    return async (job) => void (held.delete(job) && (await send(job).catch(() => {})));
  };
  const [finish, giveBack] = [settle(FINISH), settle(GIVE_BACK)];
  const insert = batched(async (jobs: PgBoss.JobInsert[]) => {
    await boss.insert(jobs).catch((error: unknown) => Promise.reject(storeFailure(error)));
    return undefined;
  });

  function lose(job: Held): void {
    if (held.delete(job)) job.claim.onLost?.();
  }

  async function renew(): Promise<void> {
    const [jobs, now] = [[...held], performance.now()];
    const kept = new Set((await onJobs(RENEW, jobs)).rows.map(({ holding }) => holding));
    for (const job of jobs) {
      if (kept.has(job.holding)) job.renewedAt = now;
      else lose(job);
    }
    await boss.expire();
    await notices.listen();
  }

  let renewing: Promise<void> | undefined;
  const timer = setInterval(() => {
    // A holder that cannot reach the database stops before anyone else may start.
    for (const job of held) if (performance.now() - job.renewedAt > LEASE_S * 1000 - RENEW_MS) lose(job);
    renewing ??= renew()
      .catch(() => {})
      .finally(() => {
        renewing = undefined;
      });
  }, RENEW_MS);
  await notices.listen().catch(() => {});

  async function queue(name: string): Promise<Queue> {
    await alone(() => boss.createQueue(name));
    return {
      offer: (key) =>
        insert({
          name,
          id: jobId(key),
          data: { key, offer: randomUUID() },
          expireInSeconds: LEASE_S,
          retryLimit: 2 ** 31 - 1,
        }),
      async take(batchSize) {
        const renewedAt = performance.now();
        const jobs = await boss.fetch<{ key: string; offer: string }>(name, {
          batchSize,
          includeMetadata: true,
          priority: false,
        });
        return jobs.map(({ id, data, retryCount }) => {
          const claim: Claim = { key: data.key, finish: () => finish(job), giveBack: () => giveBack(job) };
          const job: Held = { name, id, holding: data.offer + retryCount, renewedAt, claim };
          held.add(job);
          return claim;
        });
      },
    };
  }

  return {
    shared: true,
    queue,
    tell: notices.tell,
    async close() {
      clearInterval(timer);
      await renewing;
      notices.close();
      await boss.stop({ graceful: false });
    },
  };
}
