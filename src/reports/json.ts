import { redactedJson } from '../core/redacted-json.ts';
import type { RunReport } from '../evals/results.ts';

/** A case a line, and in pieces: the whole can be longer than a string may be. */
export function* render({ cases, ...run }: RunReport): Generator<string> {
  yield `${redactedJson(run, 2).slice(0, -2)},\n  "cases": [`;
  for (const [index, result] of cases.entries()) yield `${index > 0 ? ',' : ''}\n    ${redactedJson(result)}`;
  yield '\n  ]\n}\n';
}
