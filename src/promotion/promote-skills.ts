import { listSkills } from '../agents/catalogue.ts';
import { groupBy } from '../core/collections.ts';
import { EddError } from '../core/errors.ts';
import type { Usage } from '../core/usage.ts';
import type { Evaluator } from '../evals/evaluator.ts';
import { planEval, refuseErrors } from '../evals/plan.ts';
import type { RunOptions } from '../evals/run.ts';
import { OFFLINE } from '../models/ids.ts';
import type { Skill } from '../skills/skill.ts';
import type { SkillsState } from '../skills/state.ts';
import type { Candidate, Objection } from './candidate.ts';
import { type Snapshot, takeSnapshot } from './evidence.ts';
import { grant, hasModelEvidence } from './grant.ts';
import { hear } from './hearing.ts';
import { unmetRequirements } from './requirements.ts';

export interface GateOptions
  extends Pick<RunOptions, 'trials' | 'judge' | 'reporters' | 'signal' | 'rerunFlags'> {
  /** By default 1, or the tier that the skill last earned. */
  tier?: number;
  /** A person's consent, which tier 3 needs. */
  yes?: boolean;
  /** False runs tier 2's mutants unconfined, even those of a skill with side effects. */
  sandbox?: boolean;
}

export interface Promotion {
  name: string;
  /** `kept`: offline, and a model's evidence for it still holds. `error`: a gate could not be decided. */
  status: 'promoted' | 'kept' | 'refused' | 'error';
  /** Its tier now. */
  tier: number;
  provisional: boolean;
  reasons: Omit<Objection, 'skill'>[];
}

export interface PromotionReport {
  version: 1;
  status: 'passed' | 'failed' | 'error';
  model: string;
  skills: Promotion[];
  /** Mounted neighbours whose triggers were rerun beside the new skills, and passed. */
  renewed: string[];
  usage: Usage;
}

function wantedTier({ state, models }: Evaluator, skill: Skill, options: GateOptions): number {
  const { evidence, tier: earned } = state.standing(skill);
  const tier = options.tier ?? (evidence && models.id !== OFFLINE ? earned : 1);
  if (![1, 2, 3].includes(tier))
    throw new EddError('USAGE', `There is no tier ${tier} to promote to.`, { hint: 'Choose 1, 2 or 3.' });
  if (tier > 1 && models.id === OFFLINE)
    throw new EddError('USAGE', 'Offline, only tier 1 can be granted.', {
      hint: 'Choose a model with --model.',
    });
  if (tier === 3 && !options.yes) {
    throw new EddError('USAGE', `Tier 3 for ${skill.name} needs a person's consent.`, {
      hint: 'Add --yes, or choose a lower --tier.',
    });
  }
  return tier;
}

function outcomeOf(
  state: SkillsState,
  name: string,
  kept: boolean,
  objections: readonly Objection[],
): Promotion {
  const { tier, provisional, status, reason } = state.standing(state.get(name));
  const reasons = objections.map(({ skill: _, ...objection }) => objection);
  if (reasons.length === 0 && status !== 'promoted') {
    const hint =
      'Promote it again. A skill must not write into its own folder, unless git ignores what it writes.';
    reasons.push({ code: 'CHANGED_MEANWHILE', message: `It passed, but ${reason}.`, hint, incomplete: true });
  }
  const refusal = reasons.every(({ incomplete }) => incomplete) ? 'error' : 'refused';
  return {
    name,
    status: reasons.length > 0 ? refusal : kept ? 'kept' : 'promoted',
    tier,
    provisional,
    reasons,
  };
}

/** Judges skills together. Those that pass among the mounted skills and each other get their tier. */
export async function promoteSkills(
  evaluator: Evaluator,
  skills: readonly Skill[],
  options: GateOptions = {},
): Promise<PromotionReport> {
  const { models, runner } = evaluator;
  let { state } = evaluator;
  const mounted = state.mounted();
  const plan = planEval(state, { targets: [...new Set([...skills, ...mounted])].map(({ name }) => name) });
  refuseErrors(plan.unreadable);
  const casesOf = groupBy(plan.cases, ({ skill }) => skill);

  const asked = skills.map(
    (skill): Candidate => ({
      skill,
      tier: wantedTier(evaluator, skill, options),
      cases: casesOf.get(skill.name) ?? [],
      figures: {},
    }),
  );
  const kept = new Set(
    models.id === OFFLINE ? skills.filter(({ name }) => hasModelEvidence(state, name)) : [],
  );
  const objections = asked.flatMap((candidate) =>
    kept.has(candidate.skill) ? [] : unmetRequirements(state, candidate),
  );
  const stillIn = (): Candidate[] => {
    const out = new Set(objections.map(({ skill }) => skill));
    return asked.filter(({ skill }) => !kept.has(skill) && !out.has(skill.name));
  };
  const snapshots = new Map<string, Snapshot>();
  for (const { skill, cases } of stillIn()) snapshots.set(skill.name, await takeSnapshot(skill, cases));

  // Evidence must be earned among the very skills that end up mounted, so each refusal starts a new round.
  let renewed: string[] = [];
  for (let candidates = stillIn(); candidates.length > 0; candidates = stillIn()) {
    const catalogue = await listSkills(
      [...new Set([...mounted, ...candidates.map(({ skill }) => skill)])],
      runner,
    );
    const hearing = { evaluator, options, candidates, catalogue, cases: plan.cases };
    const ruling = await hear(hearing);
    if (!ruling.objections) {
      ({ state, renewed } = await grant(hearing, ruling, snapshots));
      break;
    }
    objections.push(...ruling.objections);
  }

  const against = groupBy(objections, ({ skill }) => skill);
  const outcomes = skills.map((skill) =>
    outcomeOf(state, skill.name, kept.has(skill), against.get(skill.name) ?? []),
  );
  const some = (status: Promotion['status']): boolean =>
    outcomes.some((outcome) => outcome.status === status);
  return {
    version: 1,
    status: some('refused') ? 'failed' : some('error') ? 'error' : 'passed',
    model: models.id,
    skills: outcomes,
    renewed,
    usage: models.usage(),
  };
}
