// Every command, and each way into the library, on the project that `edd init` makes.
import type { Suite } from '../bench.ts';
import { type Step, timeLibrary, timeMcp, timeSteps } from '../steps.ts';
import { timedRow } from '../table.ts';

const STEPS: Step[] = [
  ['init', /wrote skills_state.json/],
  ['run slugify --text Hello', /^hello$/m, 'compiling'],
  ['run slugify --text Hello', /^hello$/m],
  ['list', /slugify/],
  ['lint', /0 errors/],
  ['generate', /up to date/],
  ['prompt', /# edd/],
  ['eval --dry-run', /slugify/],
  ['eval --model offline', /PASSED/],
  ['promote slugify --model offline', /mounted at tier 1/],
  ['check', /all evidence holds/],
  ['mount --to .agents/skills', /added/],
  ['report', /PASSED/],
  ['report --reporter html', /Wrote edd-report.html/],
  ['compare', /NO REGRESSION/],
  ['mutate slugify', /Mutation score/],
];

const LAST_STEPS: Step[] = [
  ['demote slugify', /tier 0/],
  ['new other --param text:string', /wrote skills\/other/],
];

export const commands: Suite = async function* (bench) {
  const project = bench.project({});
  yield timedRow('Node alone, the floor', await bench.race({ edd: () => project.run(['-p', '1'], /1/) }));
  yield* timeSteps(project, 'one skill', STEPS);
  yield await timeMcp(project, 'one skill', 'slugify', bench.sized(1000));
  yield await timeLibrary(project, 'importing the library', 'console.log(edd.SkillEval.name);', /SkillEval/);
  const run = "console.log((await new edd.SkillEval('slugify').run({ kind: 'unit' })).status);";
  yield await timeLibrary(project, 'one skill: `SkillEval.run`', run, /^passed/);
  yield* timeSteps(project, 'one skill', LAST_STEPS);
};
