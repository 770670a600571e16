import assert from 'node:assert';
import type { MutationReport } from '../../../src/evals/mutation/mutate.ts';
import type { Job, Suite } from '../bench.ts';
import { evalset, functionSkill, SKILL, unitCases } from '../fixtures/generate.ts';
import { layout } from '../fixtures/layout.ts';
import { timedRow, under } from '../table.ts';

const CASES = 50;

export const mutate: Suite = async function* (bench) {
  // The mutants of a skill with side effects run in the sandbox.
  for (const sideEffects of [false, true]) {
    const cases = evalset(SKILL, 'unit', unitCases(CASES, layout));
    const project = bench.project({ ...functionSkill(SKILL, 'layout', sideEffects), ...cases });
    let mutants = 0;
    const edd: Job = async () => {
      const run = await project.edd(`mutate ${SKILL.name} --json`, /"score"/);
      const { killed, survivors, cases, sandboxed }: MutationReport = JSON.parse(run.stdout);
      mutants = killed + survivors.length;
      assert.deepEqual({ used: cases.used, sandboxed }, { used: CASES, sandboxed: sideEffects });
      assert(mutants >= 100, `The fixture has only ${mutants} mutants.`);
      return run;
    };
    const costs = await bench.race({ edd });
    yield timedRow(
      `${mutants} mutants, ${CASES} cases${sideEffects ? ', in the sandbox' : ''}`,
      costs,
      under(5),
    );
  }
};
