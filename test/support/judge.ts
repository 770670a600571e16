import type { Reply, SeenRequest } from './model-server/index.ts';

type Claim = { text?: string; about?: string; reference?: string; sentence?: string };

/** What one of edd's judges was asked: the material, and the claims by id. */
export function judgeQuestion({ text }: SeenRequest) {
  const block = (tag: string) => JSON.parse(text.split(`<${tag}>`)[1]?.split(`</${tag}>`)[0] ?? '');
  return { material: block('material'), claims: block('claims') as Record<string, Claim> };
}

/** A judge's reply that passes the claims that `accepts` does. */
export function verdicts(request: SeenRequest, accepts: (claim: Claim) => boolean): Reply {
  const claims = Object.entries(judgeQuestion(request).claims);
  return {
    json: Object.fromEntries(
      claims.map(([id, claim]) => [id, { evidence: `Seen in ${id}.`, passed: accepts(claim) }]),
    ),
  };
}
