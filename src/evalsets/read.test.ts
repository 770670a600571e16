import { describe, expect, test } from 'vitest';
import { readFirst, refusalOf } from '../../test/support/evalsets.ts';

const FILE = 'evalsets/slug/unit.evalset.json';
const CONFIG = 'evalsets/slug/unit.evalset.config.json';
const read = (cases: unknown[], more = {}) =>
  readFirst({ [FILE]: { skill: 'slug', cases }, ...more }, 'slug');
const direct = (expected: unknown) => ({ input: { text: 'A' }, expect: expected });
const withArgs = (args: object) => ({ prompt: 'p', expect: { tools: [{ name: 't', args }] } });

test('each kind of case and check maps to the case model', () => {
  const { cases, thresholds, inputs, path } = read(
    [
      { id: 7, input: { text: 'A' }, state: { n: 1 }, expect: '' },
      direct({
        contains: 'a',
        not_contains: ['b'],
        regex: { pattern: 'a', flags: 'i' },
        json: null,
        rouge: { reference: 'a' },
        custom: './c.ts#short',
      }),
      {
        turns: ['one', { prompt: 'two', expect: { tools: [] } }],
        mock: { slug: 'a' },
        files: ['data'],
        expect: { tools: { calls: [{ name: 'slug' }], match: 'any_order' }, rubric: 'Polite' },
      },
      { query: 'q', should_trigger: false, labelled_by: 'model', note: 'near miss' },
    ],
    { 'evalsets/slug/c.ts': '', 'skills/slug/data/a.csv': '', 'skills/slug/data/.env': 'KEY=1' },
  );
  expect(cases[0]).toEqual({
    type: 'direct',
    id: '7',
    input: { text: 'A' },
    state: { n: 1 },
    checks: [{ type: 'equals', value: '' }],
  });
  expect(cases[1].checks).toEqual([
    { type: 'contains', values: ['a'] },
    { type: 'not_contains', values: ['b'] },
    { type: 'regex', pattern: 'a', flags: 'i' },
    { type: 'json', subset: null },
    { type: 'rouge', reference: 'a', threshold: 0.8, variant: 'rouge1' },
    { type: 'custom', fn: { file: path('evalsets/slug/c.ts'), export: 'short' } },
  ]);
  expect(cases[2]).toMatchObject({
    turns: [{ prompt: 'one', checks: [] }, { checks: [{ type: 'tools', calls: [], match: 'exact' }] }],
    mocks: [{ tool: 'slug', result: 'a' }],
    workspace: { files: [{ from: path('skills/slug/data/a.csv'), to: 'data/a.csv' }] },
    checks: [
      { match: 'any_order', ignoreArgs: false },
      { rubrics: [{ text: 'Polite', subject: 'response' }] },
    ],
  });
  expect(cases[3]).toMatchObject({ type: 'trigger', query: 'q', shouldTrigger: false });
  expect(thresholds).toEqual({ unit: 1, trigger: 0.9 });
  expect(inputs).toEqual([path('evalsets/slug/c.ts'), path('skills/slug/data/a.csv')]);
});

test.each(['yes', 'no', 'positive', '1', 'skip', 'trigger'])('expecting "%s" is not a label', (word) => {
  expect(read([{ prompt: 'p', expect: word }]).cases[0].checks).toEqual([{ type: 'equals', value: word }]);
});

test('a placeholder or a case under review may check nothing, and is unfinished', () => {
  const { cases } = read([
    { input: {}, todo: 'Fill in' },
    { prompt: 'p', review: true },
  ]);
  expect(cases.map(({ unfinished }) => unfinished)).toEqual([
    'To do: Fill in',
    expect.stringMatching(/reviewed/),
  ]);
});

test('a derived id is unique, and outlives edits elsewhere and to the expectation', () => {
  const before = read([direct('a'), direct('a')]).cases.map(({ id }) => id);
  expect(before[1]).toBe(`${before[0]}-2`);
  expect(read([{ query: 'q', should_trigger: true }, direct('b')]).cases[1].id).toBe(before[0]);
});

test.each([{ input: {} }, { prompt: 'Hi' }])('a misnamed config is a warning, and %j still runs', (asked) => {
  const { cases, problems, path } = readFirst({
    'unit.evalset.json': { cases: [{ ...asked, expect: 'a' }] },
    'unit.config.json': {},
  });
  expect(problems).toMatchObject([
    { severity: 'warning', code: 'CONFIG_IGNORED', file: path('unit.config.json') },
  ]);
  expect(cases[0].unrunnable).toBeUndefined();
});

test('a fault is found in a large file as in a small one', () => {
  const many = Array.from({ length: 500 }, (_, n) => ({ input: { n }, expect: { equals: 'a' } }));
  expect(read(many).cases).toEqual(read(many.map(({ input }) => ({ input, expect: 'a' }))).cases);
  expect(refusalOf(() => read([...many, direct({ contain: 'a' })])).message).toMatch(
    /cases\[500\].*"contains"/,
  );
  expect(refusalOf(() => read([...many, direct({ regex: '(' })])).message).toMatch(/Invalid regular/);
});

test.each([
  ['no cases', [], /no cases/],
  ['no expectation', [{ input: {} }], /checks nothing/],
  ['turns with no expectation', [{ turns: ['a'] }], /checks nothing/],
  ['an empty expect', [direct({})], /cannot fail/],
  ['an empty contains', [direct({ contains: '' })], /contains: .*cannot fail/],
  ['an empty phrase in a list', [direct({ not_contains: ['a', ''] })], /not_contains\[1\]/],
  ['an empty rubric list', [direct({ rubric: [] })], /cannot fail/],
  ['an empty subset', [direct({ json: {} })], /cannot fail/],
  ['an empty schema', [direct({ schema: { title: 'x' } })], /cannot fail/],
  ['a slip in a schema', [direct({ schema: { properties: { a: { tpye: 'string' } } } })], /"type"/],
  ['a threshold of 0', [direct({ rouge: { reference: 'a', threshold: 0 } })], /above 0/],
  ['a regex that matches anything', [direct({ regex: 'a|' })], /cannot fail/],
  ['an invalid regex', [direct({ regex: '(' })], /Invalid regular expression/],
  ['a number to expect', [direct(3)], /expected string or object/],
  ['a misspelt check', [direct({ contians: 'a' })], /cases\[0\].expect: .*Did you mean "contains"/],
  ['a misspelt expect', [{ input: {}, expected: 'a' }], /Did you mean "expect"/],
  ['a misspelt expect that could be a label', [{ prompt: 'p', expected: 'yes' }], /Did you mean "expect"/],
  ['a stray key beside a plain expectation', [{ ...direct('a'), stat: {} }], /Did you mean "state"/],
  ['a misspelt prompt', [{ promt: 'p', expect: 'a' }], /Did you mean "prompt"/],
  ['a misspelt label', [{ query: 'q', should_triger: true }], /Did you mean "should_trigger"/],
  ['a label as text', [{ query: 'q', should_trigger: 'no' }], /expected boolean/],
  ['a misspelt matcher', [withArgs({ a: [{ $regexp: 'a' }] })], /args.a\[0\].\$regexp.*"\$regex"/],
  ['a range the wrong way round', [withArgs({ a: { $range: [2, 1] } })], /\[min, max\]/],
  ['tools in a direct case', [direct({ tools: [] })], /makes no tool calls/],
  [
    'a repeated id',
    [
      { id: 'a', ...direct('a') },
      { id: 'a', ...direct('b') },
    ],
    /duplicate id "a", first used on line 4/,
  ],
  [
    'a query labelled both ways',
    [
      { query: 'Go on', should_trigger: true },
      { query: ' go  ON', should_trigger: false },
    ],
    /both ways/,
  ],
  ['a fixture outside the skill', [{ prompt: 'p', files: ['../../.env'], expect: 'a' }], /outside the skill/],
  [
    'the evalset as a fixture',
    [{ prompt: 'p', files: ['unit.evalset.json'], expect: 'a' }],
    /holds the answers/,
  ],
])('refuses %s', (_name, cases, message) => {
  const error = refusalOf(() => read(cases));
  expect(error.message).toMatch(message);
  expect(error).toMatchObject({
    file: expect.stringContaining('unit.evalset.json'),
    line: expect.any(Number),
  });
});

test('an error has the line of the key at fault', () => {
  const text = 'skill: slug\ncases:\n  - input: {}\n    expect:\n      contains: a\n      regx: b\n';
  expect(refusalOf(() => readFirst({ 'a.yaml': text })).line).toBe(6);
});

test('a missing module or fixture costs only its own case', () => {
  const { cases, problems } = read([
    direct({ custom: 'no.ts' }),
    { prompt: 'p', files: ['no.csv'], expect: 'a' },
    direct('a'),
  ]);
  expect(cases.map(({ unrunnable }) => Boolean(unrunnable))).toEqual([true, true, false]);
  expect(problems.map(({ code }) => code)).toEqual(['MODULE_MISSING', 'FIXTURE_MISSING']);
});

test("a file among one skill's evalsets cannot name another", () => {
  expect(
    refusalOf(() => readFirst({ [FILE]: { skill: 'other', cases: [direct('a')] } }, 'slug')).message,
  ).toMatch(/"other"/);
});

describe('config', () => {
  const configured = (config: object) => read([direct({ rouge: { reference: 'a' } })], { [CONFIG]: config });

  test('sets the threshold, trials and tokenizer', () => {
    const evalset = configured({ threshold_accuracy: 0.5, trials: 5, tokenizer: 'bert' });
    expect(evalset).toMatchObject({
      thresholds: { unit: 0.5, trigger: 0.5 },
      trials: 5,
      inputs: [evalset.path(CONFIG)],
    });
    expect(evalset.cases[0].checks[0].tokenizer).toBe('bert');
  });

  test.each([
    [{ threshold_accuracy: 0 }, /above 0/],
    [{ threshold_accuracy: 90 }, /1 at most/],
    [{ treshold_accuracy: 1 }, /"threshold_accuracy"/],
    [{ criteria: { response_match_scor: 0.5 } }, /"response_match_score"/],
    [{ criteria: { response_match_score: { treshold: 0.5 } } }, /"threshold"/],
  ])('refuses %j', (config, message) => {
    expect(refusalOf(() => configured(config))).toMatchObject({
      message: expect.stringMatching(message),
      file: expect.stringMatching(/config\.json$/),
    });
  });

  test('one that is named must exist', () => {
    expect(
      refusalOf(() => readFirst({ [FILE]: { cases: [direct('a')] } }, 'slug', { configFile: 'no.json' }))
        .code,
    ).toBe('FILE_UNREADABLE');
  });
});
