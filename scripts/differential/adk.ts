// Runs one Python agent through the real `adk eval` and through `edd eval --agent`, and compares every score.
// The model is scripted, so this proves the scoring and the plumbing, not the judges' prompts.
// Usage: tsx scripts/differential/adk.ts <python>
import fc from 'fast-check';
import type { CaseResult } from '../../src/evals/results.ts';
import type { Call } from '../../test/support/model-server/types.ts';
import { fact, type Script, scriptedModel, voted } from './adk-model.ts';
import { type AdkCaseResult, invocation, MODEL, withPeers } from './adk-peer.ts';
import { compare } from './compare.ts';
import { relatedTexts, SENTENCES, sample } from './texts.ts';

const CALLS: Call[] = [
  { name: 'forecast', args: { city: 'Oslo' } },
  { name: 'forecast', args: { city: '東京' } },
  { name: 'book', args: { room: 'twin', nights: 2, extras: ['cot', 'parking'] } },
  { name: 'book', args: { room: 'twin', nights: 2, extras: ['parking', 'cot'] } },
  { name: 'opening_hours', args: {} },
];
const TRAJECTORY = 'tool_trajectory_avg_score';

const [python] = process.argv.slice(2);
if (!python) throw new Error('Usage: tsx scripts/differential/adk.ts <python>');

const scripts = new Map<string, Script>();
function scriptedTurn(id: string, script: Script, reference: string, expected?: Call[]): object {
  scripts.set(`Request ${id}`, script);
  return invocation(`Request ${id}`, reference, expected);
}

const someCalls = fc.array(fc.constantFrom(...CALLS), { maxLength: 4 });
const plainTurn = fc.record({
  texts: relatedTexts(SENTENCES.join(' ').split(' '), ' '),
  calls: someCalls.chain((made) =>
    fc.tuple(
      fc.constant(made),
      fc.oneof(fc.constant(made), fc.subarray(made), fc.shuffledSubarray(made), someCalls),
    ),
  ),
});
const plain = sample(fc.array(plainTurn, { minLength: 1, maxLength: 3 }), 100);
const plainCases = plain.map((turns, index) => ({
  eval_id: `plain-${index}`,
  conversation: turns.map(({ texts: [reply, reference], calls: [calls, expected] }, turn) =>
    scriptedTurn(
      `p${index}-${turn}`,
      { calls, reply: `${reply}.`, remark: 'One moment.' },
      `${reference}.`,
      expected,
    ),
  ),
}));

const rubric = (id: string, votes: number, type?: string): object => ({
  rubric_id: id,
  rubric_content: { text_property: voted(id, votes) },
  type,
});
const votes = fc.integer({ min: 0, max: 4 });
const judgedTurn = fc.tuple(votes, votes, votes, fc.array(fc.boolean(), { minLength: 2, maxLength: 6 }));
const judgedCases = sample(
  fc.tuple(votes, votes, fc.array(judgedTurn, { minLength: 1, maxLength: 3 })),
  40,
).map(([whole, response, turns], index) => ({
  eval_id: `judged-${index}`,
  rubrics: [
    rubric(`w${index}`, whole, 'TRAJECTORY_QUALITY'),
    rubric(`c${index}`, response, 'FINAL_RESPONSE_QUALITY'),
  ],
  conversation: turns.map(([match, reply, tools, grounded], turn) => {
    const id = `j${index}-${turn}`;
    const [remark, ...facts] = grounded.map((isGrounded, at) => fact(`${id}-${at}`, isGrounded));
    return {
      ...scriptedTurn(id, { calls: CALLS.slice(0, 1), remark, reply: facts.join(' ') }, voted(id, match)),
      rubrics: [
        rubric(`r${id}`, reply, 'FINAL_RESPONSE_QUALITY'),
        rubric(`t${id}`, tools, 'TOOL_USE_QUALITY'),
      ],
    };
  }),
}));
const judge = { threshold: 0.5, judge_model_options: { judge_model: MODEL, num_samples: 4 } };
const judgedCriteria = {
  final_response_match_v2: judge,
  rubric_based_final_response_quality_v1: { ...judge, rubrics: [rubric('polite', 3)] },
  rubric_based_tool_use_quality_v1: { ...judge, rubrics: [rubric('frugal', 2)] },
  rubric_based_multi_turn_trajectory_quality_v1: { ...judge, rubrics: [rubric('direct', 4)] },
  hallucinations_v1: {
    threshold: 0.55,
    judge_model_options: { judge_model: MODEL },
    evaluate_intermediate_nl_responses: true,
  },
};

type Pair = { ours: CaseResult; theirs?: AdkCaseResult };

function rowOf({ ours, theirs }: Pair, metric: string, digits = 17) {
  const mine = ours.checks.find(({ name }) => name === metric);
  const adk = theirs?.overall_eval_metric_results.find(({ metric_name }) => metric_name === metric);
  return {
    input: ours.id,
    ours: { score: mine?.score.toFixed(digits) ?? ours.reason?.message, passed: mine?.passed },
    theirs: { score: adk?.score?.toFixed(digits), passed: adk?.eval_status === 1 },
  };
}

await withPeers(python, scriptedModel(scripts), async (peers) => {
  const url = await peers.serveAgent();
  async function runBoth(cases: object[], criteria: object): Promise<Pair[]> {
    peers.write(cases, criteria);
    const theirs = (await peers.adkEval()).result;
    const { result } = await peers.eddEval('--agent', url, '--max-cost', '100');
    return result.cases.map((ours) => ({ ours, theirs: theirs.find(({ eval_id }) => eval_id === ours.id) }));
  }

  for (const match_type of ['EXACT', 'IN_ORDER', 'ANY_ORDER']) {
    for (const ignore_args of [false, true]) {
      const criteria = {
        [TRAJECTORY]: { threshold: 0.6, match_type, ignore_args },
        response_match_score: 0.8,
      };
      const pairs = await runBoth(plainCases, criteria);
      // Outside EXACT, ADK gives full marks to a turn that makes calls where none were expected.
      const gifts = ({ ours }: Pair): number[] =>
        (plain[Number(ours.id.split('-')[1])] ?? []).map(({ calls: [made, expected] }) =>
          Number(match_type !== 'EXACT' && made.length > 0 && expected.length === 0),
        );
      const title = `${TRAJECTORY}, ${match_type}${ignore_args ? ', ignore_args' : ''}`;
      const sound = pairs.filter((pair) => !gifts(pair).includes(1));
      compare(
        title,
        sound.map((pair) => rowOf(pair, TRAJECTORY)),
      );
      if (match_type === 'EXACT') {
        if (!ignore_args)
          compare(
            'response_match_score',
            pairs.map((pair) => rowOf(pair, 'response_match_score')),
          );
        continue;
      }
      const lowered = pairs
        .filter((pair) => !sound.includes(pair))
        .map((pair) => {
          const { input, ours, theirs } = rowOf(pair, TRAJECTORY);
          const lost = Math.round((Number(theirs.score) - Number(ours.score)) * gifts(pair).length);
          return { input, ours: lost, theirs: gifts(pair).filter(Boolean).length };
        });
      compare('  lower by just the turns that made unexpected calls', lowered);
    }
  }

  const judged = await runBoth(judgedCases, judgedCriteria);
  for (const metric of Object.keys(judgedCriteria)) {
    // Python sums a mean of means exactly, so its last digit may differ.
    compare(
      metric,
      judged.map((pair) => rowOf(pair, metric, 12)),
    );
  }

  const booking = scriptedTurn('state', { calls: CALLS.slice(2, 3), reply: 'Booked.' }, 'Booked.');
  const states = await runBoth(
    ['twin', 'suite'].map((room) => ({
      eval_id: room,
      conversation: [booking],
      session_input: { app_name: 'desk', user_id: 'guest', state: { floor: 2 } },
      final_session_state: { floor: 2, room },
    })),
    { response_match_score: 1 },
  );
  for (const { ours, theirs } of states) {
    console.log(
      `final_session_state "${ours.id}" after booking a twin: adk ${theirs?.final_eval_status === 1 ? 'passed' : 'failed'}`,
    );
  }
  const wanted = (id: string): string => (id === 'twin' ? 'passed' : 'failed');
  compare(
    '  edd passes only the twin',
    states.map(({ ours }) => ({ input: ours.checks, ours: ours.status, theirs: wanted(ours.id) })),
  );
});
