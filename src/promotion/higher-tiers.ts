import { dependentsOf } from '../agents/catalogue.ts';
import { isEddError } from '../core/errors.ts';
import { plural } from '../core/text.ts';
import { type Candidate, evalsetObjections, type Hearing, type Objection, runQuietly } from './candidate.ts';

const TIER_2_MUTATION_SCORE = 0.8;
const TIER_3_TRIALS = 5;

async function noticesBugs(
  { evaluator, options, catalogue }: Hearing,
  { skill, cases, figures }: Candidate,
): Promise<Objection[]> {
  const { mutateSkill } = await import('../evals/mutation/mutate.ts');
  const objection = {
    skill: skill.name,
    code: 'MUTATION_SCORE',
    hint: `See the survivors with: edd mutate ${skill.name}`,
  };
  try {
    const { score, killed, survivors, undecided } = await mutateSkill(skill, cases, evaluator, {
      ...options,
      catalogue,
    });
    const total = killed + survivors.length + undecided.length;
    figures.mutation_score = Number(score.toFixed(4));
    if (killed / total >= TIER_2_MUTATION_SCORE) return [];
    const message = `Tier 2 needs a mutation score of ${TIER_2_MUTATION_SCORE}, and its cases noticed ${killed} of ${plural(total, 'mutant')}.`;
    if ((killed + undecided.length) / total < TIER_2_MUTATION_SCORE) return [{ ...objection, message }];
    return [
      {
        ...objection,
        message: `${message} ${undecided.length} got no verdict. ${undecided[0]?.reason}`,
        incomplete: true,
      },
    ];
  } catch (error) {
    if (!isEddError(error)) throw error;
    return [
      {
        skill: skill.name,
        code: error.code,
        message: error.message,
        hint: error.hint,
        incomplete: error.incomplete,
      },
    ];
  }
}

async function dependentsPass(hearing: Hearing, { skill }: Candidate): Promise<Objection[]> {
  const dependents = dependentsOf([skill.name], hearing.catalogue);
  const cases = hearing.cases.filter(
    (planned) => planned.kind === 'unit' && dependents.has(planned.skill ?? ''),
  );
  if (cases.length === 0) return [];
  const report = await runQuietly(hearing, cases);
  return [...dependents]
    .flatMap((name) => evalsetObjections(report, name, skill.name, 'DEPENDENT_FAILED'))
    .map((objection) => ({
      ...objection,
      message: `A skill that depends on it no longer passes. ${objection.message}`,
    }));
}

async function passesEveryTrial(hearing: Hearing, { skill, cases }: Candidate): Promise<Objection[]> {
  const report = await runQuietly(hearing, cases, { repeat: TIER_3_TRIALS, round: 'tier3', fresh: true });
  const failed = report.cases.filter(({ status, trials }) => status === 'failed' && trials);
  if (failed.length === 0) return evalsetObjections(report, skill.name, skill.name);
  const examples = failed.slice(0, 5).map(({ evalset, id }) => `${evalset}:${id}`);
  const message = `${plural(failed.length, 'case')} did not pass ${TIER_3_TRIALS} fresh trials of ${TIER_3_TRIALS}: ${examples.join(', ')}.`;
  return [
    {
      skill: skill.name,
      code: 'NOT_EVERY_TRIAL',
      message,
      hint: `See them with: edd eval ${skill.name} --repeat ${TIER_3_TRIALS}`,
    },
  ];
}

const GATES = [
  { tier: 2, gate: dependentsPass },
  { tier: 2, gate: noticesBugs },
  { tier: 3, gate: passesEveryTrial },
];

/** The gates above tier 1, cheapest first, up to the first that objects. */
export async function judgeHigherTiers(hearing: Hearing, candidate: Candidate): Promise<Objection[]> {
  for (const { tier, gate } of GATES) {
    const objections = tier <= candidate.tier ? await gate(hearing, candidate) : [];
    if (objections.length > 0) return objections;
  }
  return [];
}
