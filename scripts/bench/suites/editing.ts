// What a person pays, in requests and in waiting, while working on one skill among its neighbours.
import assert from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import { allPassed, EDD, type Files, median, type Suite } from '../bench.ts';
import {
  evalset,
  logicFile,
  merge,
  route,
  SKILL,
  source,
  testedSkill,
  tools,
  triggerCases,
} from '../fixtures/generate.ts';

const SKILLS = tools(5);
const UNITS = 20;
/** Of each skill, on each side. */
const QUERIES = 10;

const files = (): Files => merge(SKILLS.map((tool) => testedSkill(tool, UNITS, QUERIES)));
const edit = (number: number): Files =>
  logicFile(SKILL, `${source('slug')}\nconsole.assert(${number} >= 0);\n`);

export const loop: Suite = async function* (bench) {
  const server = await bench.server({ respond: route });
  const project = bench.project(files(), server);
  const neighbours = SKILLS.slice(1).map(({ name }) => name);
  await project.edd(`promote ${neighbours.join(' ')}`, /mounted at tier 1/);
  project.remove('.edd');

  const queries = SKILLS.length * 2 * QUERIES;
  const steps = [
    { name: 'cold run', queries },
    { name: 'edit logic', queries, files: edit(0) },
    {
      name: 'add two queries',
      queries: queries + 2,
      files: evalset(SKILL, 'trigger', triggerCases(SKILL, QUERIES + 1)),
    },
    { name: 'rerun', queries: queries + 2 },
    { name: 'promote', queries: queries + 2 },
  ];
  const requests: number[] = [];
  for (const step of steps) {
    const before = server.stats.received;
    project.write(step.files ?? {});
    if (step.name === 'promote') await project.edd(`promote ${SKILL.name}`, /mounted at tier 1/);
    else await project.edd('eval', allPassed(SKILLS.length * UNITS + step.queries));
    requests.push(server.stats.received - before);
  }

  const made = requests.reduce((sum, each) => sum + each);
  const naive = steps.reduce((sum, step) => sum + 3 * step.queries, 0);
  yield {
    work: `requests over ${steps.map(({ name }) => name).join(', ')}; ${neighbours.length} mounted neighbours`,
    edd: `${requests.join(' + ')} = ${made}, ${(naive / made).toFixed(1)}x fewer`,
    target: `5x fewer than ${naive}, three trials of everything each time`,
    met: naive >= 5 * made,
  };
};

const TYPING_MS = 700;

export const watch: Suite = async function* (bench) {
  const server = await bench.server({ respond: route });
  const project = bench.project(files(), server);
  const watcher = project.start([EDD, 'eval', '--watch']);
  const waits: number[] = [];
  try {
    // The first edit also starts the compiler, so it is shown apart.
    for (let save = 0; save <= bench.runs; save++) {
      await watcher.until(/Watching for edits/);
      await setTimeout(TYPING_MS);
      const saved = performance.now();
      project.write(edit(save));
      const [results] = await watcher.until(/Cases .*\n/);
      waits.push(Math.round(performance.now() - saved));
      assert.match(results, allPassed(UNITS));
    }
  } finally {
    await watcher.finish('SIGINT');
  }
  const [first, ...later] = waits;
  yield {
    work: `\`--watch\`, from a save to the results of ${UNITS} cases`,
    edd: `${median(later)} ms (the first save: ${first} ms)`,
    target: 'within 150 ms',
    met: median(later) <= 150,
  };
};
