import { expect, test } from 'vitest';
import { verdicts } from './support/judge.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, tempProject } from './support/project.ts';

const echo = functionSkill('echo', 'return params.text;');

test("a custom check runs in the host, and a broken one is not the skill's failure", async () => {
  const project = tempProject({
    ...echo,
    'evalsets/echo/short.ts': `export default ({ output }: { output: string }) => ({ passed: output.length < 4, detail: 'Measured.' });`,
    'evalsets/echo/broken.ts': `export default () => { throw new Error('Boom'); };`,
    'evalsets/echo/unit.evalset.json': {
      cases: [
        { id: 'short', input: { text: 'a' }, expect: { custom: 'short.ts' } },
        { id: 'long', input: { text: 'abcde' }, expect: { custom: 'short.ts' } },
        { id: 'broken', input: { text: 'a' }, expect: { custom: 'broken.ts' } },
      ],
    },
  });
  expect((await project.edd('eval', '--model', 'offline', '--json')).json().cases).toMatchObject([
    { id: 'short', status: 'passed', checks: [{ name: 'custom', detail: 'Measured.' }] },
    { id: 'long', status: 'failed' },
    { id: 'broken', status: 'error', reason: { message: expect.stringContaining('Boom') } },
  ]);
});

test('a simulated conversation is scored by a custom metric, and judged by the model of --judge', async () => {
  const server = await modelServer({
    respond(request) {
      if (request.text.includes('<claims>')) return verdicts(request, () => true);
      if (request.responseSchema)
        return { json: { finished: request.text.includes('Thanks'), message: 'Thanks' } };
    },
  });
  const rubrics = [{ rubric_id: 'polite', rubric_content: { text_property: 'Stays polite' } }];
  const scenario = { starting_prompt: 'Hello', conversation_plan: 'Greet, then thank.' };
  const files = {
    ...echo,
    'evalsets/echo/turns.ts': 'export const score = ({ turns }: { turns: unknown[] }) => turns.length / 4;',
    'evalsets/echo/talk.evalset.json': {
      eval_set_id: 'talk',
      eval_cases: [{ eval_id: 'greets', conversation_scenario: scenario }],
    },
    'evalsets/echo/talk.evalset.config.json': {
      criteria: {
        turns: 0.5,
        rubric_based_multi_turn_trajectory_quality_v1: {
          threshold: 1,
          rubrics,
          judge_model_options: { judge_model: 'gemini-3.8-flash', num_samples: 3 },
        },
      },
      custom_metrics: { turns: { code_config: { name: './turns.ts#score' } } },
    },
  };
  const run = await tempProject(files, server.env).edd('eval', '--judge', 'gemini-3.5-flash-lite', '--json');
  expect(run.json().cases).toMatchObject([
    { status: 'passed', checks: [{ name: 'turns', score: 0.5 }, { score: 1 }] },
  ]);
  const judges = server.requests.filter(({ text }) => text.includes('<claims>')).map(({ model }) => model);
  expect(judges).toEqual(Array(3).fill('gemini-3.5-flash-lite'));
});
