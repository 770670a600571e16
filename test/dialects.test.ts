import { symlinkSync } from 'node:fs';
import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseDocument, readJson } from '../src/core/documents.ts';
import { isEddError } from '../src/core/errors.ts';
import { packagePath } from '../src/core/package.ts';
import { readEvalset, toEvalset } from '../src/evalsets/read.ts';
import { readFirst, refusalOf } from './support/evalsets.ts';
import { tempProject } from './support/project.ts';

const said = (text: string) => ({ parts: [{ text }] });
const turn = (prompt: string, reply?: string, calls?: object[]) => ({
  user_content: said(prompt),
  final_response: reply === undefined ? null : said(reply),
  intermediate_data: calls && { tool_uses: calls },
});
const adkSet = (...cases: object[]) => ({
  eval_set_id: 'set',
  eval_cases: cases.map((each, index) => ({ eval_id: `c${index}`, ...each })),
});
const readAdk = (evalCase: object, config?: object) =>
  readFirst({ 'a.evalset.json': adkSet(evalCase), ...(config && { 'test_config.json': config }) });
const rubric = (id: string, type?: string) => ({
  rubric_id: id,
  rubric_content: { text_property: `Is ${id}` },
  type,
});
const names = (testCase) => testCase.metrics.map(({ name }) => name);

const SAMPLES = {
  edd: {
    skill: 'tides',
    cases: [
      { id: 'a', input: { port: 'Oban' }, expect: { contains: ['high'], schema: { type: 'object' } } },
      {
        turns: [
          'Hi',
          { prompt: 'When?', expect: { tools: [{ name: 'tides', args: { port: { $any: true } } }] } },
        ],
        mock: { tides: '6:00' },
        files: [],
      },
      { query: 'When is high water?', should_trigger: true },
    ],
  },
  adk: {
    evalSetId: 'tides',
    evalCases: [
      {
        evalId: 'oban',
        conversation: [
          {
            userContent: { role: 'user', parts: [{ text: 'When?', inlineData: null }] },
            finalResponse: { parts: [{ text: 'Let me see', thought: true }, { text: 'At six' }] },
            intermediateData: {
              invocationEvents: [
                {
                  content: {
                    parts: [{ functionCall: { id: '1', name: 'tides', args: { portName: null } } }],
                  },
                },
                { content: { parts: [{ functionCall: { id: '2', name: 'adk_request_confirmation' } }] } },
                {
                  content: {
                    parts: [{ functionResponse: { id: '1', name: 'tides', response: { result: '6:00' } } }],
                  },
                },
              ],
            },
            rubrics: [rubric('brief', 'TOOL_USE_QUALITY')],
          },
        ],
        sessionInput: { appName: 'harbour', userId: 'u', state: { homePort: 'Oban' } },
        finalSessionState: { lastPort: 'Oban' },
      },
    ],
  },
  'adk-legacy': [
    { query: 'Hi', reference: 'Hello', expected_tool_use: [] },
    {
      query: 'When?',
      reference: '',
      expected_tool_use: [{ tool_name: 'tides', tool_input: { port: 'Oban' } }],
    },
  ],
  evals: {
    skill_name: 'tides',
    evals: [
      {
        id: 1,
        prompt: 'Chart the tides',
        expected_output: 'A chart',
        files: [],
        assertions: ['Has axes', { type: 'contains', value: 'Oban' }],
      },
    ],
  },
  triggers: {
    skill: 'tides',
    should_trigger_prompts: [{ prompt: 'High water?', reason: 'plain' }],
    should_not_trigger_prompts: ['Buy Tide'],
  },
  contract: {
    eval_cases: [
      {
        eval_case_id: 'help',
        script_name: 'scripts/t.py',
        cli_args: ['-n', 2],
        expected_stdout_contains: ['Oban'],
      },
    ],
  },
};

describe.each(Object.entries(SAMPLES))('%s', (dialect, sample) => {
  test('is told by content, however it was saved', () => {
    const json = JSON.stringify(sample, null, 2);
    const clean = readFirst({ 'x.json': json });
    expect(clean).toMatchObject({ dialect, problems: [] });
    expect(readFirst({ 'x.JSON': `\uFEFF\r\n${json.replaceAll('\n', '\r\n\r\n')}` }).cases).toEqual(
      clean.cases,
    );
    expect(readFirst({ 'x.yaml': stringify(sample) }).cases).toEqual(clean.cases);
  });

  test('gives cases or an EddError, whatever is done to it', () => {
    const { root, path } = tempProject();
    const placesIn = (value, at = []) => [
      at,
      ...Object.entries(typeof value === 'object' && value ? value : {}).flatMap(([key, inner]) =>
        placesIn(inner, [...at, key]),
      ),
    ];
    const places = placesIn(sample).slice(1);
    const keys = [
      ...new Set(Object.values(SAMPLES).flatMap((each) => placesIn(each).flat())),
      '__proto__',
      'constructor',
      'expected_skill',
      'turns',
    ];
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(null, '', [], {}, [null], '\0', ['\0'], '../x', 'constructor'),
    );
    const edit = fc.tuple(
      fc.constantFrom(...places),
      fc.option(fc.constantFrom(...keys), { freq: 2 }),
      value,
      fc.boolean(),
    );
    const damage = fc.option(fc.tuple(fc.nat(), fc.string({ maxLength: 2 })), { freq: 2 });
    let read = 0;
    const property = fc.property(
      fc.array(edit, { maxLength: 3 }),
      damage,
      fc.boolean(),
      (edits, splice, asYaml) => {
        const copy = structuredClone(sample);
        for (const [at, key, replacement, removes] of edits) {
          const parent = at.slice(0, -1).reduce((inner, step) => inner?.[step], copy);
          if (typeof parent !== 'object' || !parent) continue;
          if (removes) delete parent[at.at(-1)];
          else
            Object.defineProperty(parent, key ?? at.at(-1), {
              value: structuredClone(replacement),
              enumerable: true,
              configurable: true,
            });
        }
        let text = JSON.stringify(copy);
        if (splice)
          text =
            text.slice(0, splice[0] % text.length) + splice[1] + text.slice((splice[0] % text.length) + 1);
        try {
          const { cases } = toEvalset(parseDocument(text, path(asYaml ? 'x.yaml' : 'x.json')), {
            root,
            skill: { name: 'tides', path: root },
          });
          expect(new Set(cases.map(({ id }) => id).filter(Boolean)).size).toBe(cases.length);
          read++;
        } catch (error) {
          if (!isEddError(error)) throw error;
        }
      },
    );
    fc.assert(property, { seed: 7, numRuns: 150 });
    expect(read).toBeGreaterThan(10);
  });
});

test('an unknown dialect names what was expected', () => {
  const error = refusalOf(() => readFirst({ 'x.json': { tests: [{ vars: {} }] } }));
  expect(error.code).toBe('UNKNOWN_DIALECT');
  for (const key of ['"cases"', '"eval_cases"', '"evals"', '"should_trigger"'])
    expect(error.hint).toContain(key);
});

test("the published schema agrees with the reader on edd's own form", () => {
  const validator = new Validator(readJson(packagePath('dist/schemas/evalset.schema.json')).value, '7');
  expect(validator.validate(SAMPLES.edd).valid).toBe(true);
  expect(validator.validate({ cases: [{ input: {}, expect: { contians: 'a' } }] }).valid).toBe(false);
});

describe('ADK', () => {
  test("keeps the user's own keys, and leaves out thoughts and ADK's own calls", () => {
    const [testCase] = readFirst({ 'a.json': SAMPLES.adk }).cases;
    expect(testCase).toMatchObject({
      id: 'oban',
      turns: [
        {
          prompt: 'When?',
          reference: 'At six',
          expectedCalls: [{ name: 'tides', args: { portName: null } }],
        },
      ],
      mocks: [{ tool: 'tides', args: { portName: null }, result: '6:00' }],
      state: { homePort: 'Oban' },
      session: { appName: 'harbour', userId: 'u' },
      checks: [{ type: 'final_session_state', state: { lastPort: 'Oban' } }],
    });
    expect(testCase.metrics.map(({ name, threshold }) => `${name} ${threshold}`)).toEqual([
      'tool_trajectory_avg_score 1',
      'response_match_score 0.8',
      'rubric_based_tool_use_quality_v1 1',
    ]);
  });

  test('scores only what the case states', () => {
    expect(names(readAdk({ conversation: [turn('Hi', undefined, [])] }).cases[0])).toEqual([
      'tool_trajectory_avg_score',
    ]);
    expect(names(readAdk({ conversation: [turn('Hi', 'Hello')] }).cases[0])).toEqual([
      'response_match_score',
    ]);
    const { cases, problems } = readAdk({ conversation: [turn('Hi', 'Dummy')] });
    expect([Boolean(cases[0].unrunnable), problems[0].code]).toEqual([true, 'CHECKS_NOTHING']);
  });

  test('where tools are scored, a turn that names none expects none', () => {
    const [testCase] = readAdk(
      { conversation: [turn('Hi', 'Hello')] },
      { criteria: { tool_trajectory_avg_score: { threshold: 1, matchType: 'IN_ORDER', ignoreArgs: true } } },
    ).cases;
    expect(testCase).toMatchObject({
      turns: [{ expectedCalls: [] }],
      metrics: [{ match: 'in_order', ignoreArgs: true }],
    });
  });

  test('a rubric with no type is judged, and one that the config leaves out is reported', () => {
    const evalCase = {
      conversation: [turn('Hi')],
      rubrics: [rubric('kind'), rubric('whole', 'TRAJECTORY_QUALITY')],
    };
    const criteria = {
      rubric_based_tool_use_quality_v1: {
        threshold: 0.5,
        judge_model_options: { judge_model: 'm', num_samples: 3 },
      },
    };
    const { cases, problems } = readAdk(evalCase, { criteria });
    expect(cases[0]).toMatchObject({
      rubrics: [{ id: 'kind', subject: 'tool_use' }, { subject: 'trajectory' }],
      metrics: [{ judge: { model: 'm', samples: 3 } }],
    });
    expect(problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('multi_turn_trajectory') },
    ]);
  });

  test.each([
    [{ criteria: { response_match_score: 0.5, safety_v1: 1 } }, /safety_v1: only Vertex/],
    [
      { criteria: { mine: 1 }, custom_metrics: { mine: { code_config: { name: 'pkg.score' } } } },
      /Python function/,
    ],
    [{ criteria: { response_match_score: 0 } }, /No metric has anything/],
    [{ multi_run_config: { cross_run_criteria: [{ method: 'pass_hat_k' }] } }, /cross_run_criteria/],
  ])('%j leaves the case listed, but with no verdict', (config, message) => {
    const { cases, problems } = readAdk({ conversation: [turn('Hi', 'Hello')] }, config);
    expect(cases[0].unrunnable).toMatch(message);
    expect(problems.find(({ severity }) => severity === 'error').message).toMatch(message);
  });

  test.each([
    [
      {
        conversation: [
          {
            ...turn('Hi', 'Hello'),
            user_content: { parts: [{ text: 'See' }, { inline_data: { data: 'AA' } }] },
          },
        ],
      },
      /text alone/,
    ],
    [{ conversation: [turn('Hi', 'Hello')], session_input: { events: [{}] } }, /recorded events/],
    [{ conversation: [turn('Hi', 'Hello')], expected_latency: 2 }, /expected_latency/],
  ])('a case is not run without a part of it: %j', (evalCase, message) => {
    expect(readAdk(evalCase).cases[0].unrunnable).toMatch(message);
  });

  test('a scenario takes its limits from the config, and a custom metric is a module', () => {
    const { cases, inputs, path } = readFirst({
      'evalsets/a.evalset.json': adkSet({
        conversation_scenario: { starting_prompt: 'Hi', conversation_plan: 'Ask', user_persona: 'NOVICE' },
      }),
      'eval_config.json': {
        criteria: { mine: 0.5 },
        custom_metrics: { mine: { code_config: { name: './m.ts#score' } } },
        user_simulator_config: { model: 'm', max_allowed_invocations: 4 },
      },
      'm.ts': '',
    });
    expect(cases[0]).toMatchObject({
      scenario: { startingPrompt: 'Hi', plan: 'Ask', persona: 'NOVICE', model: 'm', maxTurns: 4 },
      metrics: [{ type: 'custom', fn: { file: path('m.ts'), export: 'score' } }],
    });
    expect(inputs).toEqual([path('eval_config.json'), path('m.ts')]);
  });

  test('a misspelt key is refused on its line, in either spelling', () => {
    const text = '{"evalCases": [{"conversation": [{\n"userContent": "Hi",\n"finalResponce": "Hello"}]}]}';
    expect(refusalOf(() => readFirst({ 'a.json': text }))).toMatchObject({
      line: 3,
      message: expect.stringContaining('"final_response"'),
    });
  });

  test('an older list of turns is one case, and a list of sessions one each', () => {
    const turns = SAMPLES['adk-legacy'];
    expect(readFirst({ 'talk.test.json': turns }).cases).toMatchObject([
      {
        id: 'talk',
        turns: [{ reference: 'Hello' }, { reference: undefined, expectedCalls: [{ name: 'tides' }] }],
      },
    ]);
    const sessions = [
      { name: 'one', data: turns, initial_session: { state: { n: 1 } } },
      { name: 'one', data: turns },
    ];
    expect(readFirst({ 'a.json': sessions }).cases).toMatchObject([
      { id: 'one', state: { n: 1 } },
      { id: 'one-2', state: {} },
    ]);
  });
});

describe('the Python edd-agent-tools', () => {
  test.each([
    { name: 'load_skill', args: { skill_name: 'tide-table' } },
    { name: 'run_skill_script', args: { skill_name: 'tide-table', file_path: 'scripts/t.py' } },
    { name: 'tide_table', args: {} },
  ])('a trigger set whose positives call $name is a list of queries', (call) => {
    const set = adkSet(
      { eval_id: 'positive_1', conversation: [turn('High water?', 'Dummy', [call])] },
      { eval_id: 'negative_1', conversation: [turn('Hi', 'Dummy', [])] },
    );
    const config = {
      eval_set_path: '/x/unit.evalset.json',
      threshold_accuracy: 1,
      criteria: { response_match_score: 0.8 },
    };
    expect(readFirst({ 'a.json': set, 'test_config.json': config })).toMatchObject({
      skill: 'tide-table',
      thresholds: { trigger: 0.9 },
      cases: [
        { type: 'trigger', query: 'High water?', shouldTrigger: true },
        { type: 'trigger', shouldTrigger: false },
      ],
    });
  });

  test('ids alone do not make a trigger set', () => {
    expect(readAdk({ eval_id: 'positive_1', conversation: [turn('Hi', 'Hello', [])] }).cases[0].type).toBe(
      'conversation',
    );
  });

  test('a unit case calls the skill with the input in its state', () => {
    const evalCase = {
      conversation: [turn('When?', 'At six', [{ name: 'process_message', args: {} }])],
      session_input: { state: { port: 'Oban' } },
    };
    expect(readAdk(evalCase, { criteria: { response_match_score: 0.7 } }).cases).toMatchObject([
      {
        type: 'direct',
        input: { port: 'Oban' },
        checks: [{ type: 'rouge', reference: 'At six', threshold: 0.7 }],
      },
    ]);
  });

  test('a contract case runs a script of the skill, and no other', () => {
    const file = 'skills/tides/tests/c.json';
    expect(readFirst({ [file]: SAMPLES.contract, 'skills/tides/scripts/t.py': '' }, 'tides').cases).toEqual([
      {
        type: 'script',
        id: 'help',
        script: 'scripts/t.py',
        args: ['-n', '2'],
        checks: [
          { type: 'exit_code', code: 0 },
          { type: 'contains', values: ['Oban'] },
        ],
      },
    ]);
    expect(readFirst({ [file]: SAMPLES.contract }, 'tides').problems[0].code).toBe('SCRIPT_MISSING');
    expect(
      refusalOf(() => readFirst({ [file]: { eval_cases: [{ script_name: '../x.sh' }] } }, 'tides')).message,
    ).toMatch(/outside/);
  });
});

describe('evals.json', () => {
  const FILE = 'skills/tides/evals/evals.json';
  const read = (row: object, more = {}) =>
    readFirst({ [FILE]: { evals: [{ prompt: 'p', ...row }] }, ...more }, 'tides');
  const statements = ({ checks }) => checks.at(-1).rubrics.map(({ text }) => text);

  test('expected_output and sentences go to the judge, in a workspace', () => {
    const [testCase] = readFirst({ [FILE]: SAMPLES.evals }, 'tides').cases;
    expect(testCase).toMatchObject({
      id: '1',
      turns: [{ prompt: 'Chart the tides' }],
      workspace: { files: [] },
      metrics: [],
    });
    expect(testCase.checks[0]).toEqual({ type: 'contains', values: ['Oban'] });
    expect(statements(testCase)).toEqual(['Has axes', 'A chart']);
  });

  test.each([
    [{ type: 'contains', description: 'Opens with a verdict' }, 'Opens with a verdict'],
    [{ type: 'not_contains', text: 'an apology' }, 'an apology {"type":"not_contains"}'],
    [{ type: 'contains', value: 'x', path: 'out.md' }, '{"type":"contains","value":"x","path":"out.md"}'],
    [{ type: 'regex', pattern: String.raw`\Aa` }, String.raw`{"type":"regex","pattern":"\\Aa"}`],
  ])('%j is not plain, so the judge gets all of it', (assertion, statement) => {
    expect(statements(read({ assertions: [assertion] }).cases[0])).toEqual([statement]);
  });

  test('a pattern that must be absent is absent from every line', () => {
    const [{ pattern, flags }] = read({
      assertions: [{ type: 'not_contains_pattern', pattern: '(?im)^key=|token' }],
    }).cases[0].checks;
    expect(['fine', 'a\nKEY=1\nb', 'a token'].map((text) => new RegExp(pattern, flags).test(text))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test("NVIDIA's form, and a claim under a key that edd does not know, are judged too", () => {
    const rows = [
      {
        question: 'q',
        ground_truth: 'Six',
        expected_behavior: ['Asks'],
        expected_skill: null,
        must_not: ['Guess'],
      },
    ];
    expect(statements(readFirst({ [FILE]: rows }, 'tides').cases[0])).toEqual([
      'Asks',
      'Six',
      'must_not: ["Guess"]',
      'The agent neither loads nor calls the skill "tides".',
    ]);
  });

  test('a fixture is found from the skill or from the file, and cannot leave the skill', () => {
    const { cases, path } = read(
      { expected_output: 'o', files: ['evals/files/a.csv', String.raw`files\b.csv`] },
      { 'skills/tides/evals/files/a.csv': '', 'skills/tides/evals/files/b.csv': '', 'private.txt': '' },
    );
    expect(cases[0].workspace.files.map(({ to }) => to)).toEqual(['evals/files/a.csv', 'files/b.csv']);
    for (const file of ['../../../private.txt', path('private.txt')]) {
      expect(refusalOf(() => read({ expected_output: 'o', files: [file] })).message).toMatch(
        /outside the skill/,
      );
    }
  });

  test("the project's own evals/ names fixtures from the project's root, and reaches nothing else there", () => {
    const inRoot = (file: string) =>
      readFirst(
        {
          'evals/evals.json': { evals: [{ prompt: 'p', expected_output: 'o', files: [file] }] },
          'evals/files/a.csv': '',
          'private.txt': '',
        },
        'tides',
      );
    expect(inRoot('evals/files/a.csv').cases[0].workspace.files).toMatchObject([{ to: 'evals/files/a.csv' }]);
    expect(inRoot('private.txt').problems[0].code).toBe('FIXTURE_MISSING');
  });

  test.skipIf(process.platform === 'win32')('nor can it leave by a link', () => {
    const { root, path } = tempProject({
      [FILE]: { evals: [{ prompt: 'p', expected_output: 'o', files: ['in'] }] },
      'skills/tides/in/a': '',
      'private.txt': '',
    });
    symlinkSync(path('private.txt'), path('skills/tides/in/link'));
    expect(refusalOf(() => readEvalset(path(FILE), { root })).message).toMatch(/outside the skill/);
  });

  test('a misspelt key is refused, and a case that checks nothing has no verdict', () => {
    expect(refusalOf(() => read({ expected_output: 'o', asertions: ['a'] })).message).toMatch(/"assertions"/);
    expect(read({ expected_output: '', assertions: [] }).problems[0].code).toBe('CHECKS_NOTHING');
  });
});

describe('trigger lists', () => {
  const labels = ({ cases }) =>
    cases.map(({ query, shouldTrigger, skill }) => [query, shouldTrigger, skill].join(' ').trim());

  test.each([
    [
      [
        { query: 'a', should_trigger: true, note: 'x' },
        { query: 'b', should_trigger: false },
      ],
    ],
    [
      [
        { Prompt: 'a', shouldTrigger: 'Yes' },
        { Prompt: 'b', shouldTrigger: 'FALSE' },
      ],
    ],
    [
      {
        skill_name: 'tides',
        queries: [
          { query: 'a', should_trigger: 1 },
          { query: 'b', should_trigger: 0 },
        ],
      },
    ],
    [
      {
        evals: [
          { prompt: 'a', should_trigger: true },
          { prompt: 'b', should_trigger: false },
        ],
      },
    ],
    [
      {
        skill: 'tides',
        cases: [
          { query: 'a', should_trigger: true, reason: 'x' },
          { query: 'b', should_trigger: false },
        ],
      },
    ],
    [
      {
        skill: 'tides',
        cases: [
          { input: 'a', expected: 'trigger' },
          { input: 'b', expected: 'skip' },
        ],
      },
    ],
    [
      {
        eval_set_id: 'x',
        cases: [
          { user_input: 'a', expected_tools: ['tides'], should_trigger: true },
          { user_input: 'b', should_trigger: false },
        ],
      },
    ],
    [{ should_trigger: ['a'], should_not_trigger: ['b'] }],
    [{ triggers: { shouldTriggerPrompts: ['a'], shouldNotTriggerPrompts: [{ prompt: 'b' }] } }],
    [{ positive: ['a'], near_misses: ['b'] }],
    [
      [
        { intent: 'a', expected_skill: 'tides' },
        { intent: 'b', expected_skill: null },
      ],
    ],
    [
      [
        { query: 'a', expected_skills: ['tides', 'moon'] },
        { query: 'b', should_trigger: false, expected_skill: 'moon' },
      ],
    ],
  ])('%j', (value) => {
    const evalset = readFirst({ 'x.json': value }, 'tides');
    expect(labels(evalset)).toEqual(['a true', 'b false']);
    expect(evalset).toMatchObject({ dialect: 'triggers', skill: 'tides', problems: [] });
  });

  test('JSON Lines may route among several skills', () => {
    const text =
      '// routing\n{"query": "a", "expected_skill": "tides"}\n\n{"query": "a", "skill": "moon", "should_trigger": false}\n{"query": "b", "expected_skill": "none"}\n';
    expect(labels(readFirst({ 'x.jsonl': text }))).toEqual(['a true tides', 'a false moon', 'b false']);
  });

  test('a file may hold tasks and queries, and none is lost', () => {
    const { cases } = readFirst({
      'x.json': { ...SAMPLES.evals, trigger_tests: { should_trigger: ['a'], should_not_trigger: ['b'] } },
    });
    expect(cases.map(({ type }) => type)).toEqual(['conversation', 'trigger', 'trigger']);
  });

  test.each([
    [[{ query: 'a', should_trigger: true }, { query: 'b' }], /\[1\]: the query has no label/],
    [[{ query: 'a', should_triger: true }], /"should_trigger"/],
    [[{ query: 'a', should_trigger: 'maybe' }], /true or false/],
    [{ should_trigger: ['a'], should_not_triger: ['b'] }, /"should_not_trigger"/],
    [{ should_trigger: ['a'], should_not_trigger: ['A'] }, /both ways/],
    [{ should_trigger: [{ query: 'a', should_trigger: false }] }, /contradicts/],
    [{ should_trigger: [], should_not_trigger: [] }, /no cases/],
  ])('refuses %j', (value, message) => {
    expect(refusalOf(() => readFirst({ 'x.json': value })).message).toMatch(message);
  });
});
