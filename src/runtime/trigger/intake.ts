// From MQTT messages to stored runs.
import { isUtf8 } from 'node:buffer';
import type { IPublishPacket } from 'mqtt';
import { EddError } from '../../core/errors.ts';
import { abortable, sleep } from '../../models/abort.ts';
import { queuedRun } from '../store/rows.ts';
import type { RunRow } from '../store/schema.ts';
import { endedRun } from '../stored-run.ts';
import { failedEnding } from '../turn.ts';
import type { TriggerMessage } from '../wire.ts';
import type { Worker } from '../worker.ts';

const MAX_PAYLOAD_KIB = 256;
/** Of a payload that is refused, so that the run shows what it was. */
const KEPT_BYTES = 999;
const RETRY_MS = 1000;

function toMessage(topic: string, bytes: Buffer): TriggerMessage {
  return isUtf8(bytes)
    ? { topic, payload: bytes.toString() }
    : { topic, payload: bytes.toString('base64'), encoding: 'base64' };
}

function toRun(agent: string, { topic, payload }: IPublishPacket): RunRow {
  const bytes = payload as Buffer;
  if (bytes.length <= MAX_PAYLOAD_KIB * 1024) return queuedRun(agent, { message: toMessage(topic, bytes) });
  const run = queuedRun(agent, { message: toMessage(topic, bytes.subarray(0, KEPT_BYTES)) });
  const reason = `The payload has ${bytes.length} bytes, and the limit is ${MAX_PAYLOAD_KIB} KiB.`;
  return endedRun(run, failedEnding(new EddError('PAYLOAD_TOO_LARGE', reason)));
}

/** The `receive` of a subscriber. It waits for room in the backlog, and for the store, until `closing` aborts. */
export function intake(
  agent: string,
  worker: Worker,
  closing: AbortSignal,
  report: (error: unknown) => void,
): (packet: IPublishPacket) => Promise<boolean> {
  let turn: Promise<unknown> = Promise.resolve();

  async function store(run: RunRow): Promise<boolean> {
    for (;;) {
      try {
        await worker.submit(run);
        return true;
      } catch (error) {
        report(error);
        await sleep(RETRY_MS, closing).catch(() => {});
        if (closing.aborted) return false;
      }
    }
  }

  return (packet) =>
    new Promise((resolve) => {
      turn = turn.then(async () => {
        while (!closing.aborted && !worker.hasRoom('triggered'))
          await abortable(worker.roomChanged(), closing).catch(() => {});
        // The broker will send a QoS 1 message again, but this is the only copy of a QoS 0 one.
        resolve(closing.aborted && packet.qos > 0 ? false : store(toRun(agent, packet)));
      });
    });
}
