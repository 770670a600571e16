import { type Listing, listSkills } from '../../agents/catalogue.ts';
import { EddError, type Problem, toProblem } from '../../core/errors.ts';
import { plural, shellQuote } from '../../core/text.ts';
import type { Usage } from '../../core/usage.ts';
import { type Evaluator, type EvaluatorOptions, withEvaluator } from '../../evals/evaluator.ts';
import { planEval, refuseErrors } from '../../evals/plan.ts';
import type { CaseResult } from '../../evals/results.ts';
import { pairedTest } from '../../scoring/statistics.ts';
import { planDescription, setDescription } from '../../skills/design/description.ts';
import { generatedProblems } from '../../skills/design/drift.ts';
import { LibraryDocumentationReader } from '../../skills/documentation.ts';
import { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';
import { mostAlike, neighboursOf } from '../neighbours.ts';
import { type Bench, createBench, describedAs, noVerdictError } from './bench.ts';
import { blame, type Theft } from './blame.ts';
import { type Contrast, contrast, direction } from './contrast.ts';
import { isNeighbours, isPositive, type Query, queriesFor } from './queries.ts';
import { type Round, searchDescriptions } from './search.ts';
import { SPLITS, type Split, splitQueries } from './splits.ts';
import { findSuspicions } from './suspicions.ts';

export const DEFAULT_ROUNDS = 3;
/** Every rewrite is tried on these, so in a large catalogue they are the ones most like the skill. */
const MAX_NEIGHBOUR_QUERIES = 200;
const MIN_REPORT_QUERIES = 10;
const SIGNIFICANCE = 0.05;

export interface OptimizeOptions extends EvaluatorOptions {
  rounds?: number;
  seed?: number;
  trials?: number;
  /** False skips the search for the phrase behind each stolen query. */
  ablation?: boolean;
  write?: boolean;
  signal?: AbortSignal;
  onRound?(round: Round): void;
}

export interface Optimization {
  version: 1;
  /** `error`: some query got no verdict, so nothing was written. */
  status: 'passed' | 'error';
  skill: string;
  model: string;
  seed: number;
  splits: Record<Split, number>;
  /** Under the description as it was. */
  thefts: Theft[];
  rounds: Round[];
  description: string;
  /** Null when no rewrite was kept. */
  proposed: string | null;
  /** On the split that the search never saw. `p_value` is McNemar's, two-sided. */
  report: Contrast & { p_value: number };
  verdict: 'better' | 'noise' | 'too_few' | 'worse' | 'unchanged';
  /** Absolute paths. */
  written: string[];
  problems: Problem[];
  usage: Usage;
}

function verdictOf(report: Optimization['report']): Optimization['verdict'] {
  if (report.taken.length > 0 || direction(report) < 0 || report.broken > report.fixed) return 'worse';
  if (report.p_value <= SIGNIFICANCE) return 'better';
  return (report.before.all?.of ?? 0) < MIN_REPORT_QUERIES ? 'too_few' : 'noise';
}

function scoredQueries({ description }: Listing, queries: readonly Query[]): Query[] {
  const subject = [description, ...queries.filter(isPositive).map(({ text }) => text)].join('\n');
  const near = new Set(
    mostAlike(subject, queries.filter(isNeighbours), ({ text }) => text, MAX_NEIGHBOUR_QUERIES),
  );
  return queries.filter((query) => !isNeighbours(query) || near.has(query));
}

function unansweredProblems({ unanswered }: Bench): Problem[] {
  const count = plural(new Set(unanswered.map(({ input }) => input)).size, 'query', 'queries');
  return unanswered
    .slice(0, 1)
    .map((first) => toProblem(noVerdictError(first, `${count} got no verdict and did not count. `)));
}

async function run(skill: Skill, evaluator: Evaluator, options: OptimizeOptions): Promise<Optimization> {
  const { state, models, runner } = evaluator;
  const { seed = 0, signal, onRound } = options;
  const { name } = skill;
  const project = planEval(state);
  refuseErrors([...skill.problems, ...generatedProblems(skill), ...project.unreadable]);
  const queries = queriesFor(name, project);
  if (queries.length === 0) {
    throw new EddError('NO_CASES', `${name} has no trigger queries.`, {
      hint: `Add some: edd cases ${shellQuote(name)}`,
    });
  }
  const catalogue = await listSkills(project.skills, runner);
  const listing = catalogue.find((each) => each.name === name) as Listing;
  if (listing.broken) throw listing.broken;

  const bench = createBench(evaluator, options);
  const scored = scoredQueries(listing, queries);
  const baseline = await bench.route(scored, catalogue);
  if (baseline.size === 0) throw noVerdictError(bench.unanswered[0] as CaseResult);
  const suspected = await findSuspicions(bench, { skill: name, state, catalogue, queries, baseline });
  const thefts = await blame(bench, suspected, options.ablation === false ? 0 : undefined);

  const splits = splitQueries(state.project, name, scored, seed);
  const { learn, select } = splits;
  // With no positive in a split, a description that never fires would look perfect there.
  const enough = SPLITS.every((split) => splits[split].some(isPositive));
  const learnt = new Set(learn.map(({ text }) => text));
  const blamed = thefts.flatMap(
    ({ query, thief, phrase }) => (thief === name && learnt.has(query) && phrase) || [],
  );
  const neighbours = neighboursOf(listing, project).map(({ queries: _, ...neighbour }) => neighbour);
  const { best, rounds } = await searchDescriptions(
    {
      writer: { models, signal, system: new LibraryDocumentationReader().toPrompt() },
      bench,
      listing,
      catalogue,
      neighbours,
      learn,
      select,
      baseline,
      blamed,
      onRound,
    },
    enough ? (options.rounds ?? DEFAULT_ROUNDS) : 0,
  );

  const proposed = best === listing.description ? null : best;
  const after = proposed
    ? await bench.route(splits.report, describedAs(catalogue, name, proposed))
    : baseline;
  const compared = contrast(splits.report, baseline, after);
  const report = { ...compared, p_value: pairedTest(compared.broken, compared.fixed) };
  const problems = unansweredProblems(bench);
  return {
    version: 1,
    status: problems.length > 0 ? 'error' : 'passed',
    skill: name,
    model: models.id,
    seed,
    splits: { learn: learn.length, select: select.length, report: splits.report.length },
    thefts,
    rounds,
    description: listing.description,
    proposed,
    report,
    verdict: proposed ? verdictOf(report) : enough ? 'unchanged' : 'too_few',
    written: [],
    problems,
    usage: models.usage(),
  };
}

/** Looks for a better description of a skill, and for the phrases behind stolen queries. */
export async function optimize(
  state: SkillsState,
  name: string,
  options: OptimizeOptions = {},
): Promise<Optimization> {
  const skill = state.get(name);
  // What cannot be written is refused before anything is paid for.
  if (options.write) planDescription(skill, skill.description || name);
  const result = await withEvaluator(state, options, (evaluator) => run(skill, evaluator, options));
  const { proposed, status, verdict } = result;
  if (!options.write || !proposed || status === 'error' || verdict === 'worse') return result;
  const current = new Skill(skill.path, state.project);
  if (current.description !== skill.description) {
    throw new EddError(
      'CHANGED_MEANWHILE',
      'The description was edited during the run, so it was left alone.',
      {
        file: skill.path,
        hint: `The proposal was: ${proposed}`,
      },
    );
  }
  return { ...result, written: setDescription(current, proposed) };
}
