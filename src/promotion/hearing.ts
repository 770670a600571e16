import { hashListing } from '../agents/catalogue.ts';
import { runJournalled } from '../evals/evaluate.ts';
import { planOf } from '../evals/plan.ts';
import type { RunReport } from '../evals/results.ts';
import { OFFLINE } from '../models/ids.ts';
import { evalsetObjections, type Hearing, type Objection, runQuietly } from './candidate.ts';
import { judgeHigherTiers } from './higher-tiers.ts';
import { findThefts, undecided } from './theft.ts';

/** Either some candidates are out and the rest must be heard again without them, or all have passed. */
export type Ruling =
  { objections: Objection[] } | { objections?: undefined; own: RunReport; neighbours?: RunReport };

async function inTurn<T>(
  items: readonly T[],
  judge: (item: T) => Promise<Objection[]>,
): Promise<Objection[]> {
  const objections: Objection[] = [];
  for (const item of items) objections.push(...(await judge(item)));
  return objections;
}

function unmountedDependencies({ candidates, catalogue }: Hearing): Objection[] {
  const listed = new Map(catalogue.map((listing) => [listing.name, listing]));
  return candidates.flatMap(({ skill: { name } }) =>
    (listed.get(name)?.metadata?.dependencies ?? [])
      .filter((dependency) => !listed.has(dependency))
      .map((dependency) => ({
        skill: name,
        code: 'DEPENDENCY_NOT_MOUNTED',
        message: `It calls ${dependency}, which is not mounted.`,
        hint: `Promote them together: edd promote ${dependency} ${name}`,
      })),
  );
}

function ownObjections(own: RunReport, name: string): Objection[] {
  const objections = evalsetObjections(own, name, name);
  if (objections.length > 0 || own.skills.find((skill) => skill.name === name)?.summary.passed)
    return objections;
  return [
    {
      skill: name,
      code: 'NOTHING_RAN',
      message: 'All of its cases need a model, so none could run offline.',
      hint: 'Choose one with --model.',
      incomplete: true,
    },
  ];
}

/** The candidates that show a model something that it is not shown already. Only they can take a query. */
function newcomersOf({ candidates, catalogue, evaluator }: Hearing): string[] {
  return catalogue.flatMap((listing) => {
    if (!candidates.some(({ skill }) => skill === listing.skill)) return [];
    const { provisional, evidence } = evaluator.state.standing(listing.skill);
    const known =
      !provisional && evidence?.listing === hashListing(listing) && evidence.model === evaluator.models.id;
    return known && evaluator.state.standing(listing.skill).status === 'promoted' ? [] : [listing.name];
  });
}

/** Judges a set of candidates once. Cheap gates come first, so a refusal costs as little as it can. */
export async function hear(hearing: Hearing): Promise<Ruling> {
  const { evaluator, options, candidates, catalogue } = hearing;
  const dependencies = unmountedDependencies(hearing);
  if (dependencies.length > 0) return { objections: dependencies };

  const names = new Set(candidates.map(({ skill }) => skill.name));
  const own = await runJournalled(
    planOf(
      candidates.flatMap(({ cases }) => cases),
      catalogue,
    ),
    evaluator,
    { ...options, catalogue },
  );
  options.signal?.throwIfAborted();
  const failures = [...names].flatMap((name) => ownObjections(own, name));
  if (evaluator.models.id === OFFLINE) return failures.length > 0 ? { objections: failures } : { own };

  // Where one candidate fails because another takes its queries, it is the other that is refused.
  const newcomers = newcomersOf(hearing);
  const mounted = new Set(evaluator.state.mounted().map(({ name }) => name));
  const failing = new Set(failures.map(({ skill }) => skill));
  const wronged = own.cases.filter(({ skill }) => mounted.has(skill ?? '') || failing.has(skill ?? ''));
  const amongCandidates = await inTurn(newcomers, (name) => findThefts(hearing, name, wronged));
  if (amongCandidates.length > 0) {
    const thieves = new Set(amongCandidates.map(({ skill }) => skill));
    return { objections: [...amongCandidates, ...failures.filter(({ skill }) => thieves.has(skill))] };
  }
  if (failures.length > 0) return { objections: failures };

  const queries = hearing.cases.filter(
    ({ kind, skill }) => kind === 'trigger' && !names.has(skill ?? '') && mounted.has(skill ?? ''),
  );
  const neighbours = queries.length > 0 ? await runQuietly(hearing, queries) : undefined;
  const unanswered = neighbours?.cases.find(
    ({ status, should_trigger }) => status === 'error' && should_trigger,
  );
  const thefts = await inTurn(newcomers, async (name) => {
    const found = await findThefts(hearing, name, neighbours?.cases ?? []);
    return found.length === 0 && unanswered ? [undecided(name, unanswered)] : found;
  });
  if (thefts.length > 0) return { objections: thefts };

  const higher = await inTurn(candidates, (candidate) => judgeHigherTiers(hearing, candidate));
  return higher.length > 0 ? { objections: higher } : { own, neighbours };
}
