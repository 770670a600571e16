// Ten times the usual sizes. Run it again with `--size 0.1` to see how each figure grows.
import { plural } from '../../../src/core/text.ts';
import { allPassed, type Suite } from '../bench.ts';
import {
  evalset,
  functionSkill,
  instructionSkill,
  merge,
  prose,
  route,
  SKILL,
  testedSkill,
  times,
  tools,
  triggerCases,
} from '../fixtures/generate.ts';
import { slug } from '../fixtures/slug.ts';
import { timeLibrary, timeMcp, timeSteps } from '../steps.ts';

const manyCases: Suite = async function* (bench) {
  const count = bench.sized(100_000);
  const subject = plural(count, 'case');
  const project = bench.project(testedSkill(SKILL, count, 0));
  yield* timeSteps(project, subject, [
    ['eval', allPassed(count)],
    ['eval --json', new RegExp(`"passed": ?${count},`)],
    ['report', allPassed(count)],
    ['report --reporter junit', new RegExp(`tests="${count}"`)],
    ['report --reporter html', /Wrote edd-report.html/],
    ['compare', new RegExp(`Same +${subject}`)],
  ]);
  const run = `console.log((await new edd.SkillEval('${SKILL.name}').run()).summary.passed);`;
  yield await timeLibrary(project, `${subject}: \`SkillEval.run\``, run, new RegExp(`^${count}\n`));
};

/** Each request would hold the whole catalogue, so one skill alone is put to the model. */
const manySkills: Suite = async function* (bench) {
  const skills = tools(bench.sized(3000));
  const files = skills.map((tool, index) => ({
    ...instructionSkill(tool, index),
    ...evalset(tool, 'trigger', triggerCases(tool, 5)),
  }));
  const project = bench.project(merge(files), await bench.server({ respond: route }));
  yield* timeSteps(project, `${plural(skills.length, 'skill')} with evalsets`, [
    ['list', new RegExp(`${skills.at(-1)?.name} `)],
    ['lint', new RegExp(`^${plural(skills.length, 'skill')}: 0 errors`, 'm')],
    ['eval --dry-run', new RegExp(plural(skills.length * 10, 'case'))],
    [`eval ${SKILL.name}`, allPassed(10)],
  ]);
};

/** `promote --all` runs six queries of every skill with all the others in the request. */
const manyFunctions: Suite = async function* (bench) {
  const skills = tools(bench.sized(500));
  const subject = plural(skills.length, 'function skill');
  const files = merge(skills.map((tool) => testedSkill(tool, 10, 3)));
  const project = bench.project(files, await bench.server({ respond: route }));
  const mounted = (count: number): RegExp => new RegExp(`(.* is mounted at tier 1.*\n){${count}}`);
  yield* timeSteps(project, subject, [
    [`eval ${SKILL.name}`, allPassed(16), 'compiling'],
    [`eval ${SKILL.name}`, allPassed(16)],
    ['eval --kind unit', allPassed(skills.length * 10)],
    ['promote --all --trials 1', mounted(skills.length)],
    [`promote ${SKILL.name} --trials 1`, mounted(1), 'all mounted'],
    ['check', new RegExp(`Checked ${plural(skills.length, 'skill')}: all evidence holds`)],
    ['list', new RegExp(`(.* promoted .*\n){${skills.length}}`)],
  ]);
  yield await timeMcp(project, subject, SKILL.name, bench.sized(1000));
  yield* timeSteps(project, subject, [
    ['mount --to .agents/skills', new RegExp(`(.* added\n){${skills.length}}`)],
  ]);
};

const largeOutputs: Suite = async function* (bench) {
  const cases = times(20, (index) => {
    const text = prose(index, bench.sized(400_000)).slice(0, bench.sized(2 ** 20));
    const reference = slug(text);
    return { input: { text }, expect: index % 2 ? reference : { rouge: { reference, threshold: 1 } } };
  });
  const project = bench.project({ ...functionSkill(SKILL), ...evalset(SKILL, 'unit', cases) });
  yield* timeSteps(project, `${cases.length} outputs of ${bench.size} MiB, half scored by ROUGE`, [
    ['eval', allPassed(cases.length)],
    ['report --reporter html', /Wrote edd-report.html/],
  ]);
};

export const scale: Suite = async function* (bench) {
  for (const suite of [manyCases, largeOutputs, manySkills, manyFunctions]) yield* await suite(bench);
};
