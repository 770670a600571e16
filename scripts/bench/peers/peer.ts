import type { ModelServer } from '../../../test/support/model-server/index.ts';
import type { Bench, Job } from '../bench.ts';
import type { Query, Tool, UnitCase } from '../fixtures/generate.ts';

export interface Choices {
  tools: Tool[];
  queries: Query[];
  server: ModelServer;
  concurrency: number;
}

/** Another tool, set up for each workload as well as we know how. */
export interface Peer {
  help(bench: Bench): Job;
  functions(bench: Bench, cases: UnitCase[]): Job;
  /** Pays for no cache. */
  choices(bench: Bench, work: Choices): Job;
  /** Keeps the replies for its next run. */
  cachedChoices?(bench: Bench, work: Choices): Job;
}

/** The parameters of every generated tool. */
export const PARAMETERS = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
