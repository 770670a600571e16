// Where skills stand and how they have fared. None of it asks a model or runs users' code.
import { groupBy } from '../core/collections.ts';
import { type Problem, toProblem } from '../core/errors.ts';
import type { Usage } from '../core/usage.ts';
import { listRuns } from '../evals/history.ts';
import { planEval } from '../evals/plan.ts';
import type { Tally } from '../evals/results.ts';
import type { CaseKind } from '../evalsets/case.ts';
import { listSkillRows, type SkillRow } from '../skills/rows.ts';
import type { SkillsState } from '../skills/state.ts';
import type { Evidence } from '../skills/state-file.ts';
import type { Objection } from './candidate.ts';
import { checkEvidence } from './check.ts';
import { lintSkills } from './lint/lint.ts';
import { objectionOf, unmetRequirements } from './requirements.ts';

const TOP_TIER = 3;

/** One skill's part in one eval run. */
export interface SkillRun {
  id: string;
  started_at: string;
  model: string;
  summary: Tally;
  usage: Usage;
}

export interface SkillOverview extends SkillRow {
  /** Why `edd check` would fail it. */
  doubts: string[];
  /** Those that ran to their end, newest first. */
  runs: SkillRun[];
}

export interface SkillDetail extends SkillOverview {
  evidence?: Pick<Evidence, 'promoted_at' | 'model' | 'figures'>;
  /** The tier to earn next, or again. Absent at the top. */
  next?: { tier: number; unmet: Objection[] };
  evalsets: { file: string; kind: CaseKind; cases: number }[];
  warnings: Problem[];
}

export function overviewOfSkills(
  state: SkillsState,
  runsEach: number,
): { skills: SkillOverview[]; problems: Problem[] } {
  const problems = [...state.problems];
  const doubts = new Map<string, string[]>();
  try {
    for (const { name, status, reasons, renew } of state.tiered().length > 0
      ? checkEvidence(state).skills
      : []) {
      doubts.set(name, reasons);
      if (status === 'missing')
        problems.push({
          severity: 'warning',
          code: 'SKILL_MISSING',
          message: `${name}: ${reasons[0]}`,
          hint: `Run: ${renew}`,
        });
    }
  } catch (error) {
    problems.push(toProblem(error));
    for (const name of state.tiered())
      doubts.set(name, ['Its evidence cannot be checked while an evalset is unreadable.']);
  }
  // The quick cases end first, so part of a run says little about a skill.
  const finished = listRuns(state.project).filter(({ interrupted }) => !interrupted);
  const parts = finished.flatMap(({ id, started_at, model, skills }) =>
    skills.map((part) => ({ id, started_at, model, ...part })),
  );
  const runsOf = groupBy(parts, ({ name }) => name);
  const skills = listSkillRows(state).map((row) => ({
    ...row,
    doubts: doubts.get(row.name) ?? [],
    runs: runsOf.get(row.name)?.slice(0, runsEach) ?? [],
  }));
  return { skills, problems };
}

function nextTier({ tier, status, provisional, doubts }: SkillOverview): number {
  if (status === 'draft' || status === 'unverified') return 1;
  return provisional || doubts.length > 0 ? tier : tier + 1;
}

export function detailOfSkill(state: SkillsState, name: string): SkillDetail {
  const skill = state.get(name);
  const overview = overviewOfSkills(state, Infinity).skills.find(
    (row) => row.name === skill.name,
  ) as SkillOverview;
  const plan = planEval(state, { targets: [skill.name] });
  const unreadable = plan.unreadable.map((problem) => objectionOf(skill.name, problem));
  const cases = plan.cases.filter((each) => each.skill === skill.name);
  const { evidence } = state.standing(skill);
  const tier = nextTier(overview);
  return {
    ...overview,
    evidence: evidence && {
      promoted_at: evidence.promoted_at,
      model: evidence.model,
      figures: evidence.figures,
    },
    next:
      tier > TOP_TIER
        ? undefined
        : { tier, unmet: [...unreadable, ...unmetRequirements(state, { skill, tier, cases })] },
    evalsets: [...groupBy(cases, ({ evalset }) => evalset)].flatMap(([file, inFile]) =>
      [...groupBy(inFile, ({ kind }) => kind)].map(([kind, { length }]) => ({ file, kind, cases: length })),
    ),
    warnings: lintSkills(state, [skill]).filter(({ severity }) => severity === 'warning'),
  };
}
