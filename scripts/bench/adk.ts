// Single-turn cases with one tool call each and an instant model, through `adk eval` and through edd.
import { join } from 'node:path';
import { writeAtomic } from '../../src/core/files.ts';
import type { RunReport } from '../../src/evals/results.ts';
import type { Respond } from '../../test/support/model-server/index.ts';
import { invocation, type Timed, withPeers } from '../differential/adk-peer.ts';

/** Wall seconds of the whole process, one for each run. */
export interface AdkTimings {
  adkEval: number[];
  /** edd's own agent loop, with the tool as a function skill. */
  edd: number[];
  /** `edd eval --agent`, against an `adk api_server` that is already up. */
  eddAgent: number[];
}

const REPLY = 'The sky will be clear tomorrow.';

const SKILL = `import { z } from 'zod';
export const SKILL_METADATA = { name: 'forecast', description: "Gives tomorrow's weather in a city.", sideEffects: false };
export const Input = z.object({ city: z.string() });
export const processMessage = ({ city }: { city: string }) => JSON.stringify({ city, sky: 'clear' });
`;

const respond: Respond = ({ text, toolResults }) =>
  toolResults.length > 0 ? REPLY : { calls: [{ name: 'forecast', args: { city: text } }] };

/** `python` is one that has google-adk[eval]. A run counts only if every case passed. */
export function benchAdk(python: string, { cases = 1000, runs = 3 } = {}): Promise<AdkTimings> {
  const secondsIf = (passed: number, seconds: number): number => {
    if (passed !== cases) throw new Error(`Only ${passed} of ${cases} cases passed.`);
    return seconds;
  };
  const ofEdd = ({ result, seconds }: Timed<RunReport>): number => secondsIf(result.summary.passed, seconds);

  return withPeers(python, respond, async (peers) => {
    writeAtomic(join(peers.root, 'skills', 'forecast', 'scripts', 'index.ts'), SKILL);
    const evalCases = Array.from({ length: cases }, (_, index) => {
      const city = `City ${index}`;
      return {
        eval_id: `case-${index}`,
        conversation: [invocation(city, REPLY, [{ name: 'forecast', args: { city } }])],
      };
    });
    peers.write(evalCases, { tool_trajectory_avg_score: 1, response_match_score: 0.8 });
    const uncapped = ['--max-cost', '1000', '--max-requests', String(cases * 10)];
    const url = await peers.serveAgent();
    // Fills the compile cache.
    await peers.eddEval(...uncapped);

    const timings: AdkTimings = { adkEval: [], edd: [], eddAgent: [] };
    for (let run = 0; run < runs; run++) {
      const { result, seconds } = await peers.adkEval();
      timings.adkEval.push(secondsIf(result.filter((each) => each.final_eval_status === 1).length, seconds));
      timings.edd.push(ofEdd(await peers.eddEval(...uncapped)));
      timings.eddAgent.push(ofEdd(await peers.eddEval('--agent', url)));
    }
    return timings;
  });
}
