import { expect, test } from 'vitest';
import { verdicts } from '../support/judge.ts';
import type { Call } from '../support/model-server/types.ts';
import { modelServer } from '../support/model-server/vitest.ts';
import { type Files, instructionSkill, tempProject } from '../support/project.ts';

const SKILL = {
  ...instructionSkill('totals', 'Adds up columns.', 'Run scripts/total.py. The private method is addition.'),
  ...instructionSkill('neighbour', 'Does something else.'),
  'skills/totals/references/units.md': 'Count in euros.',
  'skills/totals/scripts/total.py': `import sys
total = sum(map(int, open(sys.argv[1])))
open('total.txt', 'w').write(str(total))
print(total, __file__)`,
  'skills/totals/scripts/args.sh': 'cat references/units.md; printf "<%s>" "$@"',
  'skills/totals/scripts/typed.ts': 'const word: string = process.argv[2]; console.log(word + "!");',
  'skills/totals/.env': 'A=private',
};
const EVALS = {
  'skills/totals/evals/files/in.csv': '1\n2\n',
  'skills/totals/evals/evals.json': {
    skill_name: 'totals',
    evals: [
      {
        id: 1,
        prompt: 'Total it',
        files: ['evals/files/in.csv'],
        assertions: ['The private answer is saved'],
      },
    ],
  },
};
const run = (command: string) => ({ name: 'run_command', args: { command } });
const inSkill = (name: string, file_path: string, more = {}) => ({
  name,
  args: { skill_name: 'totals', file_path, ...more },
});

/** Runs `edd eval` with an agent that makes these calls and then stops. */
async function evaluate(files: Files, calls: (root: string) => Call[], ...flags: string[]) {
  const server = await modelServer({
    respond(request) {
      if (request.responseSchema) return verdicts(request, () => true);
      return request.toolResults[0] ? 'Done.' : { calls: calls(project.root) };
    },
  });
  const project = tempProject({ ...SKILL, ...files }, server.env);
  const again = () => project.edd('eval', 'totals', '--json', ...flags);
  const report = (await again()).json();
  const arms = server.requests.filter(({ toolResults }) => toolResults[0]);
  const judged = server.requests.filter(({ responseSchema }) => responseSchema).map(({ text }) => text);
  return { report, arms, judged, again, results: arms[0].toolResults.map(({ text }) => text) };
}

test('an agent works on the files with its skill, the judge sees what it made, and a rerun is free', async () => {
  const { report, arms, results, judged, again } = await evaluate(EVALS, () => [
    { name: 'list_files' },
    inSkill('load_skill_resource', 'references/units.md'),
    { name: 'read_file', args: { path: '.skills/totals/references/units.md' } },
    inSkill('run_skill_script', 'scripts/total.py', { args: ['evals/files/in.csv'] }),
    { name: 'write_file', args: { path: 'out/note.md', content: 'Three.' } },
    run(
      'pwd | tee where.txt; readlink .skills/totals; head -c 9 /dev/zero > blob; ln -s total.txt link; exit 2',
    ),
  ]);
  expect(results).toEqual([
    'evals/files/in.csv',
    'Count in euros.',
    'Count in euros.',
    expect.stringMatching(/^3 (\.\/)*\.skills\/totals\/scripts\/total\.py$/),
    'Wrote out/note.md.',
    '.\n.skills/totals\n[exit code 2]',
  ]);
  expect(arms[0].system).toMatch(/- evals\/files\/in\.csv[\s\S]*- totals: Adds up columns\.$/);
  expect(arms[0].system).not.toContain('neighbour');
  const made = judged[0].slice(judged[0].indexOf('files_made'));
  const paths = [...made.matchAll(/"path": "(.*)"/g)].map(([, path]) => path);
  expect(paths.sort()).toEqual(['blob', 'out/note.md', 'total.txt', 'where.txt']);
  expect(report.cases[0].status).toBe('passed');
  expect((await again()).json().usage).toMatchObject({ requests: 0, cached: report.usage.requests });
});

test('neither arm reads the evalset, and the baseline cannot read the skill or a copy of it', async () => {
  const files = { ...EVALS, '.claude/skills/totals/copy.md': 'The private method' };
  const { arms, report } = await evaluate(
    files,
    (root) => [
      run(`grep -Rh private . '${root}'; ln -s '${root}/skills/totals/evals/evals.json' link`),
      ...['link', `${root}/skills/totals/SKILL.md`].map((path) => ({ name: 'read_file', args: { path } })),
      { name: 'write_file', args: { path: '.skills/totals/../x', content: '' } },
      inSkill('load_skill_resource', 'evals/evals.json'),
      inSkill('load_skill_resource', '.env'),
    ],
    '--baseline',
  );
  const [withSkill, without] = arms.map(({ toolResults }) => JSON.stringify(toolResults));
  expect(withSkill).toContain('private method is addition');
  expect(withSkill).not.toMatch(/private answer|A=private/);
  expect(without).not.toContain('private');
  expect(arms[1].tools.map(({ name }) => name)).toEqual([
    'read_file',
    'write_file',
    'list_files',
    'run_command',
  ]);
  expect(report.cases[0].baseline.status).toBe('passed');
});

test("a plain case runs the skill's scripts with ADK's arguments, unless it has a mock", async () => {
  const evalset = (mock = {}) => ({
    'evalsets/totals/unit.evalset.json': {
      skill: 'totals',
      cases: [{ prompt: 'Go', mock, expect: 'Done.' }],
    },
  });
  const calls = () => [
    inSkill('run_skill_script', 'scripts/args.sh', {
      args: { to: '$(id)', quiet: true },
      short_options: { n: 2 },
      positional_args: ["it's"],
    }),
    inSkill('run_skill_script', 'typed.ts', { args: ['typed'] }),
    inSkill('run_skill_script', 'scripts/args.sh', { args: 5 }),
    run('true'),
  ];
  expect((await evaluate(evalset(), calls)).results).toEqual([
    "Count in euros.<--to><$(id)><--quiet><-n><2><it's>",
    'typed!',
    expect.stringMatching(/^Invalid input: args: /),
    expect.stringMatching(/^There is no tool named "run_command"/),
  ]);
  expect((await evaluate(evalset({ run_skill_script: 'mocked' }), calls)).results[0]).toBe('mocked');
});
