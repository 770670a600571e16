import { expect, test } from 'vitest';
import { addCases } from '../src/authoring/cases/add-cases.ts';
import { loadProject } from '../src/core/project.ts';
import { evaluate } from '../src/evals/evaluate.ts';
import { SkillsState } from '../src/skills/state.ts';
import { triggerSet, unitSet } from './support/cases.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, instructionSkill, tempProject } from './support/project.ts';

const skill = (shape, body, sideEffects = false) => ({
  'skills/pad/scripts/index.ts': `import { z } from 'zod';
import { writeFileSync } from 'node:fs';
export const SKILL_METADATA = { name: 'pad', description: 'Pads a text.', sideEffects: ${sideEffects} };
export const Input = z.object({ ${shape} });
export async function processMessage(params, context) { ${body} }`,
});
const BOUNDARY = 'evalsets/pad/boundary.evalset.json';
const TRIGGER = 'evalsets/pad/trigger.evalset.json';
const stateOf = (project, env = {}) => new SkillsState(loadProject(project.root, env));
const byId = (project) => Object.fromEntries(project.readJson(BOUNDARY).cases.map((form) => [form.id, form]));

test('with no key, refusals pass at once, and what lies on a limit fails until it is reviewed', async () => {
  const project = tempProject({
    ...skill(
      'text: z.string().max(3), width: z.int().min(1).max(5)',
      'return params.text.padEnd(params.width, ".");',
    ),
    ...unitSet('pad', [{ id: 'mine', input: { text: 'ab', width: 5 }, expect: 'ab...' }]),
  });
  const first = await project.edd('cases', 'pad');
  expect(first).toMatchObject({ code: 3, stderr: expect.stringContaining('edd cases pad --kind unit') });
  const cases = byId(project);
  expect(cases['width-above-max']).toMatchObject({
    input: { text: 'ab', width: 6 },
    expect: { error: 'width' },
  });
  expect(cases['width-min']).toMatchObject({ input: { width: 1 }, expect: 'ab', review: true });
  expect(cases['width-max']).toBeUndefined();

  const report = await evaluate(stateOf(project));
  const failed = report.cases.filter(({ status }) => status !== 'passed').map(({ id }) => id);
  expect(failed).toEqual(['text-empty', 'text-longest', 'width-min']);
  expect(report.summary.passed).toBe(9);
  expect(await addCases(stateOf(project), 'pad', { model: 'offline' })).toMatchObject({
    evalsets: [],
    problems: [{ severity: 'warning' }],
  });
});

test('a skill with side effects is never run, even where its Input is looser than its JSON Schema', async () => {
  const body = 'writeFileSync(context.skill.path + "/ran", ""); return "done";';
  const project = tempProject(skill('text: z.coerce.string(), times: z.int().min(1).catch(1)', body, true));
  expect((await addCases(stateOf(project), 'pad', { kind: 'unit' })).problems).toEqual([]);
  await evaluate(stateOf(project));
  expect(project.exists('skills/pad/ran')).toBe(false);
  expect(byId(project)['times-min']).toEqual({
    id: 'times-min',
    input: { text: 'sample', times: 1 },
    review: true,
  });
});

test("a model's reply is not recorded as a boundary's result", async () => {
  const server = await modelServer();
  const body = 'return context.request("Pad").execute().then(({ text }) => text, () => "fallback");';
  const project = tempProject(skill('text: z.string()', body));
  await addCases(stateOf(project, server.env), 'pad', { kind: 'unit' });
  expect(byId(project)['text-empty']).toEqual({ id: 'text-empty', input: { text: '' }, review: true });
  expect(server.requests).toEqual([]);
});

test("queries are model-labelled, in each language, and never repeat or contradict the user's", async () => {
  const server = await modelServer({
    respond: ({ text }) => ({
      json: text.includes('in Japanese')
        ? { positives: ['詰めて', 'PAD  this', 'either'], negatives: ['削って', 'either'] }
        : { positives: ['填充', 'trim this', 'Hello'], negatives: ['pad this', 'trim this text'] },
    }),
  });
  const project = tempProject(
    {
      ...instructionSkill('pad', 'Pads a text.'),
      ...triggerSet('pad', ['pad this'], ['hello']),
      ...instructionSkill('trim', 'Trims a text.'),
      ...triggerSet('trim', ['trim this'], []),
    },
    server.env,
  );
  const own = project.readJson(TRIGGER).cases;
  expect((await project.edd('cases', 'pad', '--lang', 'JA, zh', '--json')).json()).toMatchObject({
    status: 'passed',
    evalsets: [{ file: TRIGGER }],
  });
  const added = (query, should_trigger) => ({
    id: expect.any(String),
    query,
    should_trigger,
    labelled_by: 'model',
  });
  expect(project.readJson(TRIGGER).cases).toEqual([
    ...own,
    added('詰めて', true),
    added('填充', true),
    added('削って', false),
    added('trim this text', false),
  ]);
  expect(server.requests[0].text).toContain('Trims a text.');
  expect(server.requests[0].system).toContain('processMessage');
  await expect(addCases(stateOf(project), 'pad', { languages: ['japanese'] })).rejects.toMatchObject({
    code: 'UNKNOWN_LANGUAGE',
  });
});

test("a cut-off reply is asked for again, and another tool's file is left alone", async () => {
  const server = await modelServer({
    respond: ({ index }) =>
      index === 0 ? { fault: 'max_tokens' } : { json: { positives: ['a'], negatives: ['b'] } },
  });
  const theirs = '[{"query": "pad this", "should_trigger": true}]';
  const project = tempProject({ ...instructionSkill('pad', 'Pads.'), [TRIGGER]: theirs });
  const { evalsets } = await addCases(stateOf(project, server.env), 'pad');
  expect(evalsets).toMatchObject([{ file: project.path('evalsets/pad/more-trigger.evalset.json') }]);
  expect(project.read(TRIGGER)).toBe(theirs);
});

test('after replies that stay invalid, nothing is written', async () => {
  const server = await modelServer({ respond: () => 'not JSON' });
  const project = tempProject(functionSkill('pad', 'return params.text;'));
  await expect(addCases(stateOf(project, server.env), 'pad')).rejects.toMatchObject({
    code: 'MODEL_INVALID_OUTPUT',
    incomplete: true,
  });
  expect(server.requests).toHaveLength(3);
  expect(project.exists('evalsets')).toBe(false);
});
