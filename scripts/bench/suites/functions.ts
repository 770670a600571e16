import { plural } from '../../../src/core/text.ts';
import { allPassed, type Suite } from '../bench.ts';
import { SKILL, testedSkill, unitCases } from '../fixtures/generate.ts';
import { peerJobs } from '../peers/index.ts';
import { halfThe, timedRow, timesFaster } from '../table.ts';

export const help: Suite = async function* (bench) {
  const project = bench.project({});
  const edd = () => project.edd('--help', /Usage: edd/);
  yield timedRow(
    '`--help`',
    await bench.race({ edd, ...peerJobs(bench, (peer) => peer.help(bench)) }),
    timesFaster(4),
  );
};

const WORKLOADS = [
  { size: 1, targets: [timesFaster(2)] },
  { size: 1000, targets: [timesFaster(3)] },
  { size: 10_000, targets: [timesFaster(20), halfThe('peakMib')] },
];

export const functions: Suite = async function* (bench) {
  for (const { size, targets } of WORKLOADS) {
    const count = bench.sized(size);
    const project = bench.project(testedSkill(SKILL, count, 0));
    const costs = await bench.race({
      edd: () => project.edd('eval', allPassed(count)),
      ...peerJobs(bench, (peer) => peer.functions(bench, unitCases(count))),
    });
    yield timedRow(plural(count, 'function case'), costs, ...targets);
  }
};
