import { runJournalled } from '../evals/evaluate.ts';
import { planOf } from '../evals/plan.ts';
import type { RunReport } from '../evals/results.ts';
import { OFFLINE } from '../models/ids.ts';
import { evalsetObjections, type Hearing, type Objection, runQuietly } from './candidate.ts';
import { judgeHigherTiers } from './higher-tiers.ts';
import { findThefts } from './theft.ts';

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
  const skipped =
    own.model !== OFFLINE && own.cases.find(({ skill, status }) => skill === name && status === 'skipped');
  if (skipped) {
    const message = `${skipped.evalset}:${skipped.id} was skipped, because a model that it needs is offline.`;
    objections.push({ skill: name, code: 'SKIPPED', message, incomplete: true });
  }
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

  // A tier protects a fellow candidate. So does failing, since then it is the taker that should be refused.
  const { state } = evaluator;
  const failing = new Set(failures.map(({ skill }) => skill));
  const isProtected = (name: string): boolean =>
    failing.has(name) || (state.record(name)?.evidence?.model ?? OFFLINE) !== OFFLINE;
  const wronged = own.cases.filter(({ skill }) => isProtected(skill ?? ''));
  const amongCandidates = await inTurn([...names], (name) => findThefts(hearing, name, wronged));
  if (amongCandidates.length > 0) {
    const thieves = new Set(amongCandidates.map(({ skill }) => skill));
    return { objections: [...amongCandidates, ...failures.filter(({ skill }) => thieves.has(skill))] };
  }
  if (failures.length > 0) return { objections: failures };

  const mounted = new Set(state.mounted().map(({ name }) => name));
  const queries = hearing.cases.filter(
    ({ kind, skill }) => kind === 'trigger' && !names.has(skill ?? '') && mounted.has(skill ?? ''),
  );
  const neighbours = queries.length > 0 ? await runQuietly(hearing, queries) : undefined;
  const thefts = await inTurn([...names], (name) => findThefts(hearing, name, neighbours?.cases ?? []));
  if (thefts.length > 0) return { objections: thefts };

  const higher = await inTurn(candidates, (candidate) => judgeHigherTiers(hearing, candidate));
  return higher.length > 0 ? { objections: higher } : { own, neighbours };
}
