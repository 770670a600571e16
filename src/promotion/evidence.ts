import type { PlannedCase } from '../evals/plan.ts';
import type { RunReport } from '../evals/results.ts';
import { evalsetFiles } from '../evals/touched.ts';
import { rateOf, tally } from '../evals/verdict.ts';
import { hashFiles, hashSkill } from '../skills/fingerprint.ts';
import { codeFilesOf } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';
import type { Evidence } from '../skills/state-file.ts';

export type Snapshot = Pick<Evidence, 'skill' | 'imports' | 'evalsets'>;

/** Taken before the skill is run, so that an edit during the run cannot ride on its result. */
export async function takeSnapshot(skill: Skill, cases: readonly PlannedCase[]): Promise<Snapshot> {
  const own = hashSkill(skill);
  const sources = [...new Set(cases.map(({ source }) => source))];
  const evalsets = await Promise.all(sources.map((source) => evalsetFiles(source, skill.project)));
  return {
    skill: own,
    imports: hashFiles(skill.path, await codeFilesOf(skill)),
    evalsets: hashFiles(
      skill.project.root,
      evalsets.flatMap(({ files }) => files),
    ),
  };
}

export function figuresOf(report: RunReport, name: string): Record<string, number> {
  const cases = report.cases.filter(({ skill }) => skill === name);
  const { passed, failed, skipped } = tally(cases);
  const shares = Object.entries({
    unit_accuracy: rateOf(cases.filter(({ kind }) => kind === 'unit')),
    recall: rateOf(cases.filter(({ should_trigger }) => should_trigger === true)),
    specificity: rateOf(cases.filter(({ should_trigger }) => should_trigger === false)),
  }).flatMap(([figure, rate]) => (rate ? [[figure, Number((rate.passed / rate.of).toFixed(4))]] : []));
  return { passed, failed, skipped, ...Object.fromEntries(shares) };
}
