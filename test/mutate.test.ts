import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { routeByWord, triggerSet, unitSet } from './support/cases.ts';
import { modelServer } from './support/model-server/vitest.ts';
import { functionSkill, instructionSkill, tempProject } from './support/project.ts';

const size = functionSkill(
  'size',
  `let count = 0;
  while (count < params.text.length) count++;
  return count > 3 ? 'long' : 'short';`,
);
const sized = (...lengths) =>
  unitSet(
    'size',
    lengths.map((length, id) => ({
      id: `c${id}`,
      input: { text: 'x'.repeat(length) },
      expect: length > 3 ? 'long' : 'short',
    })),
  );
const twenty = Array.from({ length: 20 }, (_, index) => index);

test('survivors are listed by file and line, loops are killed, and the skill is untouched', async () => {
  const project = tempProject({ ...size, ...sized(0, 9) });
  const weak = (await project.edd('mutate', 'size', '--json')).json();
  expect(weak.survivors).toContainEqual({
    file: 'skills/size/scripts/index.ts',
    line: 7,
    original: 'count > 3',
    replacement: '(count >= 3)',
  });
  expect(weak).toMatchObject({
    score: weak.killed / (weak.killed + weak.survivors.length),
    usage: { requests: 0 },
  });
  expect(project.read('skills/size/scripts/index.ts')).toBe(size['skills/size/scripts/index.ts']);
  expect(readdirSync(project.path('.edd/compiled')).filter((name) => name.endsWith('.mjs'))).toHaveLength(1);

  project.write(sized(0, 3, 4));
  // Starting the count at 1 changes nothing but the length of an empty text, which is short either way.
  expect((await project.edd('mutate', 'size', '--json')).json().survivors).toMatchObject([
    { original: '0', replacement: '1' },
  ]);
});

test('a case that already fails kills nothing', async () => {
  const project = tempProject({ ...size, ...unitSet('size', [{ input: { text: '' }, expect: 'wrong' }]) });
  expect(await project.edd('mutate', 'size')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No unit case of size passes'),
  });
});

test("an instruction skill's sections are dropped one at a time", async () => {
  const respond = ({ toolResults }) =>
    toolResults[0]?.text ?? { calls: [{ name: 'load_skill', args: { skill_name: 'guide' } }] };
  const project = tempProject(
    {
      ...instructionSkill('guide', 'Guides.', '## Greeting\nSay hello.\n\n## Farewell\nSay bye.'),
      ...unitSet('guide', [{ prompt: 'Go', expect: { contains: 'hello' } }]),
    },
    (await modelServer({ respond })).env,
  );
  expect((await project.edd('mutate', 'guide', '--json')).json()).toMatchObject({
    score: 0.5,
    survivors: [{ file: 'skills/guide/SKILL.md', line: 9 }],
  });
});

test('tier 2 needs cases that notice bugs, and dependents that still pass', async () => {
  const caller = {
    ...functionSkill('caller', `return context.call('size', params);`, { dependencies: ['size'] }),
    ...unitSet('caller', [{ input: { text: 'x'.repeat(99) }, expect: 'long' }]),
    ...triggerSet('caller'),
  };
  const project = tempProject(
    { ...size, ...sized(...twenty.map((index) => index + 10)), ...triggerSet('size'), ...caller },
    (await modelServer({ respond: routeByWord })).env,
  );
  expect((await project.edd('promote', 'size', '--tier', '2')).stdout).toContain(
    'needs a mutation score of 0.8',
  );
  project.write(sized(...twenty));
  await project.edd('promote', 'size', '--tier', '2');
  expect(project.readJson('skills_state.json').skills.size).toMatchObject({
    tier: 2,
    evidence: { figures: { mutation_score: expect.any(Number) } },
  });

  await project.edd('promote', 'caller');
  project.write(
    functionSkill(
      'size',
      `return params.text.length > 50 ? 'huge' : params.text.length > 3 ? 'long' : 'short';`,
    ),
  );
  expect((await project.edd('promote', 'size')).stdout).toContain(
    'A skill that depends on it no longer passes',
  );
});

test('tier 3 needs five fresh trials of five', async () => {
  let slips = 0;
  const server = await modelServer({
    respond: (request) => (request.text.includes('first') && slips-- > 0 ? 'No.' : routeByWord(request)),
  });
  const project = tempProject(
    {
      ...functionSkill('size', `return params.text.length > 3 ? 'long' : 'short';`),
      ...sized(...twenty),
      ...triggerSet('size'),
    },
    server.env,
  );
  await project.edd('promote', 'size');
  slips = 1;
  expect((await project.edd('promote', 'size', '--tier', '3', '--yes')).stdout).toContain(
    '1 case did not pass 5 fresh trials of 5',
  );
  expect((await project.edd('promote', 'size', '--tier', '3', '--yes', '--json')).json()).toMatchObject({
    skills: [{ tier: 3 }],
    usage: { requests: 30 },
  });
});
