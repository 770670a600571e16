import type { Listing } from '../agents/catalogue.ts';
import type { Evaluator } from '../evals/evaluator.ts';
import { type PlannedCase, planOf } from '../evals/plan.ts';
import type { RunReport } from '../evals/results.ts';
import { type RunOptions, runPlan } from '../evals/run.ts';
import type { Skill } from '../skills/skill.ts';

/** A skill that is up for a tier. */
export interface Candidate {
  skill: Skill;
  tier: number;
  cases: PlannedCase[];
  /** What the gates measured beyond its evalsets. */
  figures: Record<string, number>;
}

/** Why a skill does not get its tier. */
export interface Objection {
  skill: string;
  code: string;
  message: string;
  hint?: string;
  /** The gate could not be decided, which says nothing against the skill. */
  incomplete?: boolean;
}

/** Candidates being judged together, among the skills that would be mounted beside them. */
export interface Hearing {
  evaluator: Evaluator;
  options: RunOptions & { sandbox?: boolean };
  candidates: readonly Candidate[];
  /** The mounted skills and the candidates. */
  catalogue: readonly Listing[];
  /** The cases of every skill in the catalogue. */
  cases: readonly PlannedCase[];
}

/** Runs cases for a gate's own use: nothing is printed or journalled. */
export async function runQuietly(
  { evaluator, options, catalogue }: Hearing,
  cases: readonly PlannedCase[],
  settings: RunOptions = {},
): Promise<RunReport> {
  const among = settings.catalogue ?? catalogue;
  const report = await runPlan(planOf(cases, among), evaluator, {
    ...options,
    catalogue: among,
    reporters: [],
    ...settings,
  });
  options.signal?.throwIfAborted();
  return report;
}

/** An objection to `skill` for each evalset of `tested` that did not pass. */
export function evalsetObjections(
  report: RunReport,
  tested: string,
  skill: string,
  code = 'EVALSET_FAILED',
): Objection[] {
  return report.evalsets.flatMap(({ skill: owner, evalset, kind, status, summary }): Objection[] => {
    if (owner !== tested) return [];
    if (status === 'failed')
      return [
        { skill, code, message: `${evalset}: ${summary.failed} of ${summary.total} ${kind} cases failed.` },
      ];
    if (status !== 'error') return [];
    const { reason } =
      report.cases.find((result) => result.evalset === evalset && result.status === 'error') ?? {};
    const message = `${evalset}: ${summary.errors} of ${summary.total} ${kind} cases have no verdict. ${reason?.message ?? ''}`;
    return [
      {
        skill,
        code: reason?.code ?? 'NO_VERDICT',
        message: message.trim(),
        hint: reason?.hint,
        incomplete: true,
      },
    ];
  });
}
