// Each of these has to run into its real time limit.
import { expect, test } from 'vitest';
import { grade } from '../../src/evals/grading/grade.ts';

const TEXT = `${'a'.repeat(60)}!`;

test.each([
  [{ type: 'regex', pattern: '^(a+)+$', flags: '' }, TEXT],
  [{ type: 'schema', schema: { pattern: '^(a|a)*$' } }, JSON.stringify(TEXT)],
])('%j is stopped, and gives no verdict', async (check, output) => {
  const testCase = { type: 'direct', id: 'case', input: {}, state: {}, checks: [check] };
  const graded = grade(testCase, { output, state: {}, turns: [] }, { signal: new AbortController().signal });
  await expect(graded).rejects.toMatchObject({ code: 'PATTERN_TOO_SLOW', incomplete: true });
});
