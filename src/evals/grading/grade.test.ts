import { describe, expect, test } from 'vitest';
import { conversationCase, talked } from '../../../test/support/outcomes.ts';
import { grade } from './grade.ts';

const context = {
  judge: () => expect.unreachable('No judge may be asked.'),
  callUserFunction: async () => true,
  signal: new AbortController().signal,
};
const fn = { file: '/evals/check.ts', export: 'default' };

function direct(checks, outcome, more = {}) {
  const full = {
    output: '',
    state: {},
    turns: [],
    ...(typeof outcome === 'string' ? { output: outcome } : outcome),
  };
  return grade({ type: 'direct', id: 'case', input: { n: 1 }, state: {}, checks }, full, {
    ...context,
    ...more,
  });
}

const schema = { type: 'object', properties: { 数: { type: 'integer' } }, additionalProperties: false };

test.each([
  [{ type: 'equals', value: 'a-b' }, 'a-b', 'a_b', 'from character 2'],
  [{ type: 'equals', value: 'a' }, 'a', 'a\n', 'only in white space'],
  [{ type: 'contains', values: ['a', 'b'] }, 'ba', 'aB', 'lacks "b"'],
  [{ type: 'not_contains', values: ['x', 'y'] }, 'ab', 'ay', 'contains "y"'],
  [{ type: 'regex', pattern: '^(a|b)+$', flags: 'gi' }, 'AB', 'abc', 'does not match /^(a|b)+$/gi'],
  [
    { type: 'json', subset: { a: [{ b: 1 }] } },
    '{"a":[{"b":1,"c":2}],"d":3}',
    '{"a":[{"b":"1"}]}',
    'a[0].b is "1", expected 1',
  ],
  [{ type: 'json', subset: [1] }, '[1]', '[1,2]', 'the value is [1,2]'],
  [{ type: 'json', subset: {} }, '{}', 'null', 'the value is null'],
  [{ type: 'json', subset: { $any: true } }, '{"$any":true}', '{}', '$any is missing'],
  [{ type: 'schema', schema }, '{"数":1}', '{"数":1.5}', '#/数: Instance type "number" is invalid'],
  [{ type: 'schema', schema }, '{}', '{"b":1}', '"b"'],
  [{ type: 'schema', schema }, '{}', 'Sure!', 'not JSON'],
  [
    { type: 'rouge', reference: 'not cancelled', threshold: 0.8, variant: 'rouge1' },
    'Not cancelling',
    'now cancelled',
    '0.5 is below 0.8. Missing: not. Extra: now.',
  ],
  [{ type: 'state', subset: { a: 1 } }, { state: { a: 1, b: 2 } }, { state: {} }, 'a is missing'],
  [
    { type: 'final_session_state', state: { a: 1 } },
    { state: { a: 1 } },
    { state: { a: 1, b: 2 } },
    'b is 2',
  ],
  [
    { type: 'error', text: 'empty' },
    { error: 'It is empty.' },
    { error: 'Oops' },
    'does not mention "empty"',
  ],
  [{ type: 'error', text: '' }, { error: '' }, 'fine', 'there was none'],
  [{ type: 'exit_code', code: 2 }, { exitCode: 2 }, { exitCode: 0 }, 'is 0, expected 2'],
  [
    { type: 'tools', calls: [{ name: 'f' }], match: 'exact' },
    talked({ calls: [{ name: 'f', args: {} }] }, ''),
    talked(''),
    'f was never called',
  ],
])('%j', async (check, good, bad, why) => {
  expect(await direct([check], good)).toMatchObject([{ name: check.type, passed: true, score: 1 }]);
  const difference = { expected: expect.any(String), actual: expect.any(String) };
  expect(await direct([check], bad)).toMatchObject([
    { passed: false, detail: expect.stringContaining(why), ...difference },
  ]);
});

test('an unexpected error or exit code fails a case whose checks would hold', async () => {
  const checks = [{ type: 'not_contains', values: ['x'] }];
  expect(await direct(checks, { error: 'Boom' })).toMatchObject([
    { name: 'error', passed: false, detail: 'Boom' },
  ]);
  expect(await direct(checks, { exitCode: 1 })).toMatchObject([{ name: 'exit_code', passed: false }]);
});

test('a difference deep in a long output is shown where it is', async () => {
  const long = (middle) => `${'a'.repeat(1e6)}${middle}${'b'.repeat(1e6)}`;
  const [result] = await direct([{ type: 'equals', value: long('RIGHT') }], long('WRONG'));
  expect(result).toMatchObject({
    expected: expect.stringContaining('RIGHT'),
    actual: expect.stringContaining('WRONG'),
  });
  expect(result.actual.length).toBeLessThanOrEqual(4000);
});

test.each([
  [{ type: 'schema', schema: { $ref: '#/nowhere' } }, '1', 'CHECK_FAILED_TO_RUN'],
  [
    { type: 'rouge', reference: 'a', threshold: 1, variant: 'rouge1', tokenizer: './missing' },
    'a',
    'TOKENIZER_UNAVAILABLE',
  ],
])('%j gives no verdict, unless another check fails', async (check, output, code) => {
  await expect(direct([check], output)).rejects.toMatchObject({ code, incomplete: true });
  expect(await direct([check, { type: 'equals', value: '?' }], output)).toMatchObject([
    { name: 'equals', passed: false },
  ]);
});

test('a case that checks nothing does not pass', async () => {
  await expect(direct([], 'a')).rejects.toMatchObject({ code: 'NOTHING_CHECKED' });
});

describe('conversations', () => {
  const equals = (value) => [{ type: 'equals', value }];

  test("a turn's checks see that turn alone", async () => {
    const turns = ['one', 'two', 'three'].map((value) => ({ prompt: 'Hi', checks: equals(value) }));
    expect(await grade(conversationCase({ turns }), talked('one', 'one'), context)).toMatchObject([
      { name: 'equals (turn 1)', passed: true },
      { name: 'equals (turn 2)', passed: false },
      { name: 'equals (turn 3)', passed: false, detail: 'The turn was never reached.' },
    ]);
  });

  test("the final state is not taken for an earlier turn's", async () => {
    const turns = [[{ type: 'state', subset: {} }], []].map((checks) => ({ prompt: 'Hi', checks }));
    await expect(grade(conversationCase({ turns }), talked('', ''), context)).rejects.toMatchObject({
      code: 'STATE_UNKNOWN',
    });
  });

  const metrics = [
    { name: 'calls', type: 'trajectory', threshold: 0.5, match: 'any_order', ignoreArgs: false },
    { name: 'words', type: 'response_match', threshold: 0.8 },
  ];

  test('a metric is the mean over turns, and says which turn lowered it', async () => {
    const turns = ['a b', 'c d'].map((reference) => ({
      prompt: 'Hi',
      checks: [],
      reference,
      expectedCalls: [],
    }));
    const outcome = talked('a b', { reply: 'c e', calls: [{ name: 'f', args: {} }] });
    expect(await grade(conversationCase({ turns, metrics }), outcome, context)).toMatchObject([
      {
        name: 'calls',
        passed: true,
        score: 0.5,
        detail: '0.5 reaches 0.5. Turn 2: Call 1, f, was not expected.',
      },
      { name: 'words', passed: false, score: 0.75, expected: 'c d', actual: 'c e' },
    ]);
  });

  test.each(metrics)('$type with no turn to score is no pass, even at threshold 0', async (metric) => {
    const testCase = conversationCase({ metrics: [{ ...metric, threshold: 0 }] });
    await expect(grade(testCase, talked('a'), context)).rejects.toMatchObject({
      code: 'METRIC_UNSCORED',
      incomplete: true,
    });
  });
});

describe('custom modules', () => {
  const asCheck = (callUserFunction) => direct([{ type: 'custom', fn }], 'out', { callUserFunction });
  const asMetric = (callUserFunction) => {
    const turns = [{ prompt: 'Hi', checks: [], reference: 'Hello' }];
    const testCase = conversationCase({
      turns,
      metrics: [{ name: 'mine', type: 'custom', fn, threshold: 0.5 }],
    });
    return grade(testCase, talked('out'), { ...context, callUserFunction });
  };

  test('get the outcome and what was expected', async () => {
    const echo = async (_, argument) => ({ passed: true, detail: JSON.stringify(argument) });
    expect(JSON.parse((await asCheck(echo))[0].detail)).toEqual({
      id: 'case',
      input: { n: 1 },
      output: 'out',
      state: {},
      turns: [],
    });
    expect((await asMetric(echo))[0].detail).toContain('"reference":"Hello"');
  });

  test.each([
    [asCheck, false, { passed: false, score: 0 }],
    [asCheck, { passed: true, score: 0.3, detail: 'Near' }, { passed: true, score: 0.3, detail: 'Near' }],
    [asMetric, 0.5, { passed: true, score: 0.5 }],
    [asMetric, { score: 0.4 }, { passed: false, score: 0.4 }],
    [asMetric, { score: 1, passed: false }, { passed: false }],
  ])('verdict %#', async (run, returned, result) => {
    expect(await run(async () => returned)).toMatchObject([result]);
  });

  test('that break or return nonsense give no verdict', async () => {
    for (const returned of [
      null,
      undefined,
      'yes',
      [],
      {},
      { pass: true },
      { passed: 'no', score: 1 },
      7,
      Number.NaN,
    ]) {
      for (const run of [asCheck, asMetric]) {
        await expect(run(async () => returned)).rejects.toMatchObject({
          code: 'CUSTOM_INVALID',
          incomplete: true,
        });
      }
    }
    await expect(asCheck(async () => 0.9)).rejects.toMatchObject({ code: 'CUSTOM_INVALID' });
    await expect(asCheck(() => Promise.reject(new Error('Boom')))).rejects.toMatchObject({
      code: 'CUSTOM_FAILED',
      file: fn.file,
      incomplete: true,
    });
  });
});
