import { randomUUID } from 'node:crypto';
import type { Pool, PoolClient } from 'pg';
import { batched } from '../batched.ts';
import type { Notice } from './queue.ts';

const CHANNEL = 'edd_notices_1';

export interface Notices {
  tell(notice: Notice): void;
  /** Connects, unless it is connected. */
  listen(): Promise<void>;
  close(): void;
}

/** Notices between servers, on LISTEN and NOTIFY. A server does not hear its own. */
export function openNotices(pool: Pool, hear: (notice: Notice) => void): Notices {
  const self = randomUUID();
  let listener: PoolClient | undefined;
  const send = batched(async (texts: string[]) => {
    await pool.query(`select pg_notify('${CHANNEL}', text) from unnest($1::text[]) as text`, [
      [...new Set(texts)],
    ]);
    return undefined;
  });

  function close(): void {
    listener?.release(true);
    listener = undefined;
  }

  return {
    tell: (notice) => void send(self + JSON.stringify(notice)).catch(() => {}),
    async listen() {
      if (listener) return;
      const client = await pool.connect();
      listener = client;
      client.on('error', () => listener === client && close());
      client.on('notification', ({ payload = self }) => {
        if (!payload.startsWith(self)) hear(JSON.parse(payload.slice(self.length)));
      });
      await client.query(`listen ${CHANNEL}`).catch(close);
    },
    close,
  };
}
