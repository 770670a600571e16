// Single-turn cases with one tool call each and an instant model, through `adk eval` and through edd.
import assert from 'node:assert';
import { join } from 'node:path';
import { writeAtomic } from '../../../src/core/files.ts';
import { plural } from '../../../src/core/text.ts';
import type { Respond } from '../../../test/support/model-server/index.ts';
import { invocation, type Peers, withPeers } from '../../differential/adk-peer.ts';
import { type Bench, type Job, type Suite, UNCAPPED } from '../bench.ts';
import { times } from '../fixtures/generate.ts';
import { type Row, timedRow, timesFaster } from '../table.ts';

const REPLY = 'The sky will be clear tomorrow.';

const SKILL = `import { z } from 'zod';
export const SKILL_METADATA = { name: 'forecast', description: "Gives tomorrow's weather in a city.", sideEffects: false };
export const Input = z.object({ city: z.string() });
export const processMessage = ({ city }: { city: string }) => JSON.stringify({ city, sky: 'clear' });
`;

const respond: Respond = ({ text, toolResults }) =>
  toolResults.length > 0 ? REPLY : { calls: [{ name: 'forecast', args: { city: text } }] };

async function compare(bench: Bench, peers: Peers): Promise<Row[]> {
  const count = bench.sized(1000);
  const cases = times(count, (index) => {
    const city = `City ${index}`;
    return {
      eval_id: `case-${index}`,
      conversation: [invocation(city, REPLY, [{ name: 'forecast', args: { city } }])],
    };
  });
  peers.write(cases, { tool_trajectory_avg_score: 1, response_match_score: 0.8 });
  writeAtomic(join(peers.root, 'skills', 'forecast', 'scripts', 'index.ts'), SKILL);

  const eddEval =
    (...flags: string[]): Job =>
    async () => {
      const { result, cost } = await peers.eddEval(...UNCAPPED.split(' '), ...flags);
      assert.equal(result.summary.passed, count, 'Some cases did not pass in edd.');
      return cost;
    };
  const adkEval: Job = async () => {
    const { result, cost } = await peers.adkEval();
    const passed = result.filter((each) => each.final_eval_status === 1);
    assert.equal(passed.length, count, 'Some cases did not pass in adk eval.');
    return cost;
  };

  const costs = await bench.race({ edd: eddEval(), ...(bench.python && { 'adk eval': adkEval }) });
  const row = timedRow(`${plural(count, 'single-turn case')}, instant model`, costs, timesFaster(10));
  if (!bench.python) return [row];
  const remote = await bench.race({ edd: eddEval('--agent', await peers.serveAgent()) });
  const work = 'the same with `--agent`, on the Python agent; its running server is not measured';
  return [row, timedRow(work, { ...costs, ...remote })];
}

export const adk: Suite = (bench) =>
  withPeers(bench.python ?? '', respond, (peers) => compare(bench, peers), bench.node);
