import { groupBy } from '../core/collections.ts';
import { hasErrors } from '../core/errors.ts';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.ts';
import { scriptOf } from '../scoring/script.ts';
import { baselineOf } from './baseline.ts';
import type { CaseResult, PlannedEvalset, Routing, RunFooter, RunHeader, RunReport } from './results.ts';
import { judgeEvalset, rateOf, tally } from './verdict.ts';

export function evalsetKey({ skill, evalset, kind }: Omit<PlannedEvalset, 'threshold'>): string {
  return `${skill ?? ''}\0${evalset}\0${kind}`;
}

function usageOf(cases: readonly CaseResult[]): Usage {
  return cases.reduce<Usage>((sum, { usage }) => (usage ? addUsage(sum, usage) : sum), NO_USAGE);
}

function routingOf(cases: readonly CaseResult[]): Routing | undefined {
  const routed = cases.filter((result) => result.selected !== null);
  if (routed.length === 0) return undefined;
  const choices = routed.flatMap(({ skill, should_trigger, selected }) =>
    skill !== null && should_trigger
      ? (selected?.length ? selected : [null]).map((chosen) => ({ owner: skill, selected: chosen }))
      : [],
  );
  return {
    cells: [...groupBy(choices, (choice) => JSON.stringify(choice)).values()].map((same) => ({
      ...(same[0] as (typeof choices)[number]),
      count: same.length,
    })),
    scripts: [...groupBy(routed, ({ input }) => scriptOf(input))].flatMap(([script, results]) => {
      const rate = rateOf(results);
      return rate ? [{ script, ...rate }] : [];
    }),
  };
}

function isFlaky({ trials }: CaseResult): boolean {
  return trials?.some((trial) => trial.passed !== trials[0]?.passed) ?? false;
}

/** The one place where cases become a run's verdict, for a live run, a journal and merged shards alike. */
export function summarize(header: RunHeader, cases: CaseResult[], footer?: RunFooter): RunReport {
  const cutShort = !footer || cases.length < header.planned;
  const byEvalset = groupBy(cases, evalsetKey);
  const evalsets = header.evalsets.map((planned) =>
    judgeEvalset(planned, byEvalset.get(evalsetKey(planned)) ?? [], cutShort),
  );
  const summary = tally(cases);
  const untouched = header.planned === 0 && header.changed_since !== undefined;
  // A shard may rightly get nothing to judge; the merged run is held to it instead.
  const nothingRan = summary.passed + summary.failed === 0 && !header.shard && !untouched;
  const incomplete = cutShort || nothingRan || summary.errors > 0 || hasErrors(header.problems);
  const bySkill = [...groupBy(cases, ({ skill }) => skill)].flatMap(([name, own]) =>
    name ? [{ name, own }] : [],
  );
  const baselines = bySkill.flatMap(({ name, own }) => baselineOf(name, own));

  return {
    ...header,
    status: evalsets.some(({ status }) => status === 'failed') ? 'failed' : incomplete ? 'error' : 'passed',
    summary,
    ...(footer ?? { duration_ms: 0, usage: usageOf(cases), model_versions: [], interrupted: true }),
    evalsets,
    skills: bySkill.map(({ name, own }) => ({ name, summary: tally(own), usage: usageOf(own) })),
    flaky: cases.filter(isFlaky).map(({ skill, evalset, id }) => ({ skill, evalset, id })),
    routing: routingOf(cases),
    baselines: baselines.length > 0 ? baselines : undefined,
    cases,
  };
}
