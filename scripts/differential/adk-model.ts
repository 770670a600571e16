// The scripted model of the ADK differential: the agent's side, and a judge that answers both tools alike.
import { verdicts } from '../../test/support/judge.ts';
import type { Reply, Respond, SeenRequest } from '../../test/support/model-server/index.ts';
import type { Call } from '../../test/support/model-server/types.ts';

/** What the agent does in answer to one prompt. */
export interface Script {
  calls: Call[];
  reply: string;
  /** Said along with the first call. */
  remark?: string;
}

/** A rubric or reference that so many of the judge's samples accept. */
export const voted = (id: string, votes: number): string => `Claim ${id} gets ${votes} votes`;
const VOTED = /Claim (\S+) gets (\d) votes/g;

/** A sentence that the judge finds grounded, or not. */
export const fact = (id: string, grounded: boolean): string =>
  `Fact ${id} is ${grounded ? 'known' : 'invented'}.`;
const FACT = /Fact \S+ is (?:known|invented)\./g;

function act(script: Script, { messages }: SeenRequest): Reply {
  const done = messages
    .slice(messages.findLastIndex(({ role }) => role === 'user'))
    .flatMap(({ calls }) => calls);
  const call = script.calls[done.length];
  if (call) return { calls: [call], text: done.length === 0 ? script.remark : undefined };
  return { thought: 'Nothing in this thought may be scored.', text: script.reply };
}

function judgeForAdk(text: string, accepts: (claim: string) => boolean): string {
  if (text.includes('is_the_agent_response_valid')) {
    return JSON.stringify({ is_the_agent_response_valid: accepts(text) ? 'valid' : 'invalid' });
  }
  const rubrics = [...text.matchAll(VOTED)].map(
    ([claim, id]) =>
      `ID: ${id}\nProperty: ${claim}\nRationale: As scripted.\nVerdict: ${accepts(claim) ? 'yes' : 'no'}`,
  );
  if (rubrics.length > 0) return rubrics.join('\n\n');
  const facts = text.match(FACT) ?? [];
  if (text.includes('Segmentation Output'))
    return facts.map((each) => `<sentence>${each}</sentence>`).join('\n');
  const label = (each: string): string =>
    `sentence: ${each}\nlabel: ${accepts(each) ? 'supported' : 'unsupported'}\nrationale: As scripted.\nsupporting_excerpt: null\ncontradicting_excerpt: null`;
  return facts
    .filter((each) => text.includes(`<sentence>${each}`))
    .map(label)
    .join('\n');
}

/** `scripts` are by prompt. The judge tells its samples apart by how often it has seen the request. */
export function scriptedModel(scripts: ReadonlyMap<string, Script>): Respond {
  const seen = new Map<string, number>();
  return (request) => {
    const { text, responseSchema } = request;
    const script = scripts.get(text);
    if (script) return act(script, request);
    const sample = seen.get(text) ?? 0;
    seen.set(text, sample + 1);
    const accepts = (claim: string): boolean => {
      const votes = [...claim.matchAll(VOTED)][0]?.[2];
      return votes === undefined ? claim.includes('is known') : sample < Number(votes);
    };
    return responseSchema
      ? verdicts(request, (claim) => accepts(JSON.stringify(claim)))
      : judgeForAdk(text, accepts);
  };
}
