import { type Listing, listSkills } from '../../agents/catalogue.ts';
import { mapConcurrently } from '../../core/concurrency.ts';
import { EddError } from '../../core/errors.ts';
import { portablePath } from '../../core/paths.ts';
import { truncate } from '../../core/text.ts';
import { type Usage, usageSince } from '../../core/usage.ts';
import type { Skill } from '../../skills/skill.ts';
import { startCase } from '../case-run.ts';
import type { Evaluator } from '../evaluator.ts';
import { type PlannedCase, planOf } from '../plan.ts';
import type { CaseResult, RunReport } from '../results.ts';
import { type RunOptions, runPlan } from '../run.ts';
import { createCaseRunner } from '../run-case.ts';
import type { Mutant } from './mutant.ts';
import { functionSubject, instructionSubject, MUTANTS_AT_ONCE, type Variant } from './subjects.ts';

export interface MutationOptions extends Pick<RunOptions, 'judge' | 'signal' | 'catalogue'> {
  /** False runs the mutants of a skill with side effects unconfined. */
  sandbox?: boolean;
  onProgress?(done: number, total: number): void;
}

export type ReportedMutant = Omit<Mutant, 'text'>;

export interface MutationReport {
  version: 1;
  skill: string;
  /** The share of the mutants with a verdict that some case noticed. */
  score: number;
  killed: number;
  survivors: ReportedMutant[];
  /** No case noticed these, but some case had no verdict on them. */
  undecided: (ReportedMutant & { reason: string })[];
  /** Set when there were too many mutants, and an even sample of this many was tried. */
  sampled_from?: number;
  /** Only cases that pass on the skill as it is can notice a bug. */
  cases: { used: number; left_out: number };
  sandboxed: boolean;
  usage: Usage;
}

const MAX_MUTANTS = 2000;
/** A mutant is taken to loop once it runs this much longer than the slowest real case. */
const LOOP = { factor: 10, minMs: 500 };

type Fate = { fate: 'killed' | 'survived' | 'invalid' } | { fate: 'undecided'; reason: string };

function sample<T>(items: T[], count: number): T[] {
  return items.length <= count
    ? items
    : Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)] as T);
}

function nothingToNotice({ cases }: RunReport, skill: Skill, sandboxed: boolean): EddError {
  const { reason, checks } = cases[0] as CaseResult;
  const why = reason?.message ?? checks.find(({ passed }) => !passed)?.detail;
  return new EddError(
    'NO_PASSING_CASE',
    `No unit case of ${skill.name} passes${sandboxed ? ' in the sandbox' : ''}, so none could notice a bug. ${why}`,
    {
      hint:
        reason?.hint ??
        (sandboxed
          ? 'If the skill needs the network or your files, pass --no-sandbox.'
          : `See: edd eval ${skill.name}`),
      incomplete: cases.every(({ status }) => status !== 'failed'),
    },
  );
}

/** Puts one bug at a time into a skill, and finds those that its unit cases do not notice. */
export async function mutateSkill(
  skill: Skill,
  planned: readonly PlannedCase[],
  evaluator: Evaluator,
  options: MutationOptions = {},
): Promise<MutationReport> {
  const { state, models } = evaluator;
  const { judge, signal = new AbortController().signal } = options;
  const isFunction = skill.kind === 'function';
  // A script does not read the instructions, and a mutant of the code is only in memory.
  const cases = planned.filter(
    ({ skill: owner, testCase: { type } }) =>
      owner === skill.name && (type === 'conversation' || type === 'direct'),
  );
  if (cases.length === 0) {
    throw new EddError(
      'NO_CASES',
      `${skill.name} has no ${isFunction ? 'unit' : 'prompt'} case that could notice a bug.`,
      { hint: `Add some: edd cases ${skill.name}` },
    );
  }
  const usedBefore = models.usage();
  const converses = cases.some(({ testCase }) => testCase.type === 'conversation');
  const catalogue =
    options.catalogue ?? (await listSkills(converses ? state.list() : [skill], evaluator.runner));
  const subject = await (isFunction
    ? functionSubject(skill, evaluator, options.sandbox ?? true)
    : instructionSubject(skill, evaluator));
  const catalogueWith = (variant: Variant): Listing[] =>
    catalogue.map((listing) =>
      listing.name === skill.name ? { ...listing, skill: variant.skill } : listing,
    );

  try {
    const asItIs = (await subject.variant(undefined, evaluator.timeoutMs)) as Variant;
    // Loaded first, so that a guest's start is not taken for a case's own time.
    await listSkills([skill], asItIs.runner);
    const baseline = await runPlan(
      planOf(cases, catalogue),
      { ...evaluator, runner: asItIs.runner },
      { judge, signal, catalogue },
    );
    signal.throwIfAborted();
    const passing = baseline.cases.flatMap((result, index) =>
      result.status === 'passed' ? [{ result, planned: cases[index] as PlannedCase }] : [],
    );
    if (passing.length === 0) throw nothingToNotice(baseline, skill, subject.sandboxed);
    const free = passing.filter(({ result }) => !result.usage);
    // Cases that ask no model go first, so that only their survivors cost anything.
    const ordered = [...free, ...passing.filter(({ result }) => result.usage)].map((each) => each.planned);
    const slowest = passing.reduce((longest, { result }) => Math.max(longest, result.duration_ms), 0);
    const timeoutMs = Math.min(evaluator.timeoutMs, Math.max(LOOP.minMs, LOOP.factor * slowest));

    async function fateOf(mutant: Mutant): Promise<Fate> {
      const variant = await subject.variant(mutant, timeoutMs);
      if (!variant) return { fate: 'invalid' };
      const among = catalogueWith(variant);
      const caseRunner = createCaseRunner(
        planOf(ordered, among),
        { ...evaluator, runner: variant.runner },
        { judge, catalogue: among },
      );
      let reason: string | undefined;
      for (const each of ordered) {
        const verdict = await caseRunner.run(
          each,
          startCase({ models: models.get, signal, versions: new Set() }),
        );
        signal.throwIfAborted();
        if (verdict.status === 'failed') return { fate: 'killed' };
        reason ??= verdict.reason?.message;
      }
      return reason ? { fate: 'undecided', reason } : { fate: 'survived' };
    }

    const mutants = sample(subject.mutants, MAX_MUTANTS);
    let done = 0;
    const fates = await mapConcurrently(mutants, MUTANTS_AT_ONCE, async (mutant) => {
      const fate = await fateOf(mutant);
      options.onProgress?.(++done, mutants.length);
      const { file, line, original, replacement } = mutant;
      const shown = {
        file: portablePath(state.project.root, file),
        line,
        original: truncate(original.trim(), 300),
        replacement: truncate(replacement.trim(), 300),
      };
      return { ...fate, shown };
    });

    const killed = fates.filter(({ fate }) => fate === 'killed').length;
    const survivors = fates.flatMap(({ fate, shown }) => (fate === 'survived' ? [shown] : []));
    const undecided = fates.flatMap((each) =>
      each.fate === 'undecided' ? [{ ...each.shown, reason: each.reason }] : [],
    );
    if (killed + survivors.length + undecided.length === 0) {
      throw new EddError(
        'NO_MUTANTS',
        `${skill.name} has no ${isFunction ? 'logic of its own' : 'instructions'} to mutate.`,
      );
    }
    return {
      version: 1,
      skill: skill.name,
      score: killed / Math.max(1, killed + survivors.length),
      killed,
      survivors,
      undecided,
      sampled_from: mutants.length < subject.mutants.length ? subject.mutants.length : undefined,
      cases: { used: passing.length, left_out: cases.length - passing.length },
      sandboxed: subject.sandboxed,
      usage: usageSince(usedBefore, models.usage()),
    };
  } finally {
    subject.close();
  }
}
