// A model picks one of twenty tools for each query.
import assert from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import { plural } from '../../../src/core/text.ts';
import type { ModelServer, Respond } from '../../../test/support/model-server/index.ts';
import { allPassed, type Bench, type Job, median, type Suite } from '../bench.ts';
import { evalset, functionSkill, merge, type Query, queriesFor, route, tools } from '../fixtures/generate.ts';
import { peerJobs } from '../peers/index.ts';
import { halfThe, timedRow, timesFaster, under } from '../table.ts';

const TOOLS = tools(20);
const LATENCY_MS = 200;
const AT_ONCE = 32;

function queries(count: number): Query[] {
  return TOOLS.flatMap((tool) => queriesFor(tool, Math.ceil(count / TOOLS.length)));
}

/** `fresh` forgets the replies of the run before, and still pays for keeping its own. */
function eddJobs(bench: Bench, all: Query[], { env }: ModelServer, flags = ''): { fresh: Job; cached: Job } {
  const skills = TOOLS.map((tool) => {
    const own = all.filter((query) => query.tool === tool.name);
    const cases = own.map(({ text }) => ({ query: text, should_trigger: true }));
    return { ...functionSkill(tool), ...evalset(tool, 'trigger', cases) };
  });
  const project = bench.project(merge(skills), { env });
  const cached: Job = () => project.edd(`eval --trials 1 --max-cost 100${flags}`, allPassed(all.length));
  const fresh: Job = () => {
    project.remove('.edd/cache');
    return cached();
  };
  return { fresh, cached };
}

/** The server keeps the limit, and queues the rest, because edd would raise its own concurrency. */
function queueingModel(): Respond {
  const freeAt = new Array<number>(AT_ONCE).fill(0);
  return async (request) => {
    const slot = request.index % AT_ONCE;
    const due = Math.max(performance.now(), freeAt[slot] ?? 0) + LATENCY_MS;
    freeAt[slot] = due;
    await setTimeout(due - performance.now());
    return route(request);
  };
}

/** The same jobs, each of which fails unless it makes exactly this many requests. */
function making(requests: number, { stats }: ModelServer, jobs: Record<string, Job>): Record<string, Job> {
  const counted = Object.entries(jobs).map(([name, job]): [string, Job] => [
    name,
    async () => {
      const before = stats.received;
      const cost = await job();
      assert.equal(
        stats.received - before,
        requests,
        `${name} made ${stats.received - before} requests, not ${requests}.`,
      );
      return cost;
    },
  ]);
  return Object.fromEntries(counted);
}

/** promptfoo does not keep every reply of a run, so one run may not be enough. */
async function fillCache(job: Job, { stats }: ModelServer): Promise<void> {
  for (let tries = 0, before = -1; tries < 6 && before < stats.received; tries++) {
    before = stats.received;
    await job();
  }
}

export const choices: Suite = async function* (bench) {
  const all = queries(bench.sized(1000));
  const server = await bench.server({ respond: queueingModel() });
  // Twice the limit, so that a tool's next request is already waiting when a place comes free.
  const work = { tools: TOOLS, queries: all, server, concurrency: 2 * AT_ONCE };
  const edd = eddJobs(bench, all, server, ` --concurrency ${work.concurrency}`);

  const floor = (Math.ceil(all.length / AT_ONCE) * LATENCY_MS) / 1000;
  const fresh = { edd: edd.fresh, ...peerJobs(bench, (peer) => peer.choices(bench, work)) };
  yield timedRow(
    `${plural(all.length, 'tool choice')}, ${TOOLS.length} tools, ${LATENCY_MS} ms model, ${AT_ONCE} at once`,
    await bench.race(making(all.length, server, fresh)),
    { ...under(floor * 1.08), text: `within 8% of ${floor} s` },
    halfThe('cpuSeconds'),
  );

  const cached = peerJobs(bench, (peer) => peer.cachedChoices?.(bench, work));
  for (const job of Object.values(cached)) await fillCache(job, server);
  const costs = await bench.race(making(0, server, { edd: edd.cached, ...cached }));
  yield timedRow('the same, rerun unchanged, with no request', costs, timesFaster(5));
};

const LIMIT = { requests: 50, perMs: 1000, burst: 10 };

/** edd is not told the limit. The rate is taken at the server, from the first request that it took to the last. */
export const rateLimit: Suite = async function* (bench) {
  const all = queries(bench.sized(400));
  const runs: { share: number; refused: number }[] = [];
  for (let run = 0; run < bench.runs; run++) {
    const arrivals: number[] = [];
    const respond: Respond = (request) => {
      arrivals.push(performance.now());
      return route(request);
    };
    const server = await bench.server({ respond, latencyMs: LATENCY_MS, rateLimit: LIMIT });
    await eddJobs(bench, all, server).fresh();
    const allowed =
      LIMIT.burst + ((Math.max(...arrivals) - Math.min(...arrivals)) * LIMIT.requests) / LIMIT.perMs;
    runs.push({ share: all.length / allowed, refused: server.stats.rateLimited });
  }
  const share = median(runs.map((run) => run.share));
  yield {
    work: `${plural(all.length, 'tool choice')}, limited to ${LIMIT.requests} a second`,
    edd: `${Math.floor(share * 100)}% of the rate, ${median(runs.map((run) => run.refused))} refusals, no case lost`,
    target: '90%',
    met: share >= 0.9,
  };
};
