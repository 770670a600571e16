import { groupBy } from '../core/collections.ts';
import { EddError, fromProblem, type Problem } from '../core/errors.ts';
import { hash } from '../core/hash.ts';
import { portablePath } from '../core/paths.ts';
import { locatedMessage } from '../core/places.ts';
import { didYouMean, plural, shellQuote, truncate } from '../core/text.ts';
import { type Case, type CaseKind, type Evalset, kindOf } from '../evalsets/case.ts';
import type { Skill } from '../skills/skill.ts';
import type { SkillsState } from '../skills/state.ts';
import { type Located, type LocateOptions, locateEvalsets } from './locate.ts';
import type { PlannedEvalset, RunHeader } from './results.ts';
import { evalsetKey } from './summary.ts';

export interface PlannedCase<C extends Case = Case> {
  /** The name of the skill under test, if there is one. */
  skill: string | null;
  /** Relative to the project. */
  evalset: string;
  kind: CaseKind;
  testCase: C;
  source: Evalset;
}

/** What a run will do. Making one runs no user code and asks no model. */
export interface Plan {
  cases: PlannedCase[];
  /** The catalogue that the cases are run among. */
  skills: Skill[];
  /** The skills that were asked about and have no evalset. */
  untested: Skill[];
  /** Evalsets that cannot be read. A run refuses to start with any. */
  unreadable: Problem[];
  /** Faults that cost only the cases that they touch. */
  problems: Problem[];
  /** The git ref that the cases were narrowed by, perhaps to none. */
  changedSince?: string;
}

export interface Selection extends LocateOptions {
  /** Skills' names, folders, evalset files or `file:case1,case2`. By default, every skill. */
  targets?: readonly string[];
  /** Keeps the cases whose id holds this text or, if there is none, those whose input does. */
  filter?: string;
  kind?: CaseKind;
  /** The cases are for an agent, so a file that names no skill is not about the project's only one. */
  forAgent?: boolean;
}

/** What a case puts to the skill or the agent. */
export function inputOf(testCase: Case): string {
  switch (testCase.type) {
    case 'trigger':
      return testCase.query;
    case 'direct':
      return JSON.stringify(testCase.input);
    case 'script':
      return [testCase.script, ...testCase.args].join(' ');
    case 'conversation':
      return testCase.scenario?.startingPrompt ?? testCase.turns.map(({ prompt }) => prompt).join('\n');
  }
}

function planCases({ evalsets, skills }: Located, root: string, forAgent = false): PlannedCase[] {
  const only = skills.size === 1 && !forAgent ? [...skills.keys()][0] : undefined;
  // A file may be reached twice: through its skill and by path, or by two selections of cases.
  return [...groupBy(evalsets, ({ file }) => file)].flatMap(([file, readings]) => {
    const source = readings[0] as Evalset;
    const cases =
      readings.length === 1
        ? source.cases
        : [
            ...new Map(
              readings.flatMap((reading) => reading.cases.map((each) => [each.id, each] as const)),
            ).values(),
          ];
    const routesAmongSeveral = cases.some(({ skill }) => skill);
    const owner = source.skill ?? (routesAmongSeveral ? undefined : only) ?? null;
    const evalset = portablePath(root, file);
    return cases.map((testCase) => ({
      skill: testCase.skill ?? owner,
      evalset,
      kind: kindOf(testCase),
      testCase,
      source,
    }));
  });
}

function applyFilter(cases: PlannedCase[], filter: string): PlannedCase[] {
  const holds = (text: string): boolean => text.toLowerCase().includes(filter.toLowerCase());
  const byId = cases.filter(({ testCase }) => holds(testCase.id));
  return byId.length > 0 ? byId : cases.filter(({ testCase }) => holds(inputOf(testCase)));
}

export function untestedProblem(skills: readonly Skill[], severity: Problem['severity']): Problem[] {
  const names = skills.map(({ name }) => name);
  if (names.length === 0) return [];
  return [
    {
      severity,
      code: 'NO_EVALSET',
      message: `No evalset was found for ${plural(names.length, 'skill')}: ${truncate(names.join(', '), 200)}.`,
      hint: `Write evalsets/${names[0]}/trigger.evalset.json, or have a model draft it: edd cases ${shellQuote(names[0] as string)}`,
    },
  ];
}

export function planEval(state: SkillsState, selection: Selection = {}): Plan {
  const { targets = [], filter, kind } = selection;
  const located = locateEvalsets(state, targets, selection);
  const all = planCases(located, state.project.root, selection.forAgent);
  const ofKind = kind ? all.filter((planned) => planned.kind === kind) : all;
  const cases = filter ? applyFilter(ofKind, filter) : ofKind;
  const unreadable = located.problems.filter(({ severity }) => severity === 'error');
  if (all.length > 0 && cases.length === 0 && unreadable.length === 0) {
    const by = [kind && `--kind ${kind}`, filter && `--filter "${filter}"`].filter(Boolean).join(' and ');
    const hint =
      filter &&
      didYouMean(
        filter,
        ofKind.map(({ testCase }) => testCase.id),
      );
    throw new EddError('NO_CASES', `None of the ${plural(all.length, 'case')} matches ${by}.`, { hint });
  }
  const tested = new Set(all.map(({ skill }) => skill));
  const untested = unreadable.length > 0 ? [] : located.searched.filter(({ name }) => !tested.has(name));
  const wanted = all.length === 0 || untested.some(({ name }) => targets.includes(name));
  return {
    cases,
    skills: [...located.skills.values()],
    untested,
    unreadable,
    problems: [
      ...state.problems.map((problem): Problem => ({ ...problem, severity: 'warning' })),
      ...located.problems.filter(({ severity }) => severity === 'warning'),
      ...[...new Set(cases.map(({ source }) => source))].flatMap((source) => source.problems),
      ...untestedProblem(untested, wanted ? 'error' : 'warning'),
    ],
  };
}

/** A plan of cases that were already chosen. */
export function planOf(cases: readonly PlannedCase[], catalogue: readonly { skill: Skill }[]): Plan {
  return {
    cases: [...cases],
    skills: catalogue.map(({ skill }) => skill),
    untested: [],
    unreadable: [],
    problems: [],
  };
}

/** Throws the first error among `problems`, and names the others in its hint. */
export function refuseErrors(problems: readonly Problem[]): void {
  const [first, ...others] = problems.filter(({ severity }) => severity === 'error');
  if (!first) return;
  const also = others.map((problem) => `Also ${locatedMessage(problem)}`);
  throw fromProblem({ ...first, hint: [first.hint, ...also].filter(Boolean).join('\n') || undefined });
}

/** Refuses a plan that could not give a whole verdict, before anything is spent on it. */
export function requireRunnable({ cases, unreadable, problems, changedSince }: Plan): void {
  refuseErrors(cases.length > 0 ? unreadable : [...unreadable, ...problems]);
  if (cases.length === 0 && changedSince === undefined)
    throw new EddError('NO_CASES', 'No skill was found here.', { hint: 'Start with: edd init' });
}

/** The cases as the evalsets that pass or fail. */
export function plannedEvalsets(cases: readonly PlannedCase[]): PlannedEvalset[] {
  return [...groupBy(cases, evalsetKey).values()].map((group) => {
    const { skill, evalset, kind, source } = group[0] as PlannedCase;
    const negatives = group.filter(
      ({ testCase }) => testCase.type === 'trigger' && !testCase.shouldTrigger,
    ).length;
    return {
      skill,
      evalset,
      kind,
      threshold: source.thresholds[kind],
      size: { positives: group.length - negatives, negatives },
    };
  });
}

/** Deals the cases out in turn. `index` counts from 1. */
export function shardCases(
  cases: readonly PlannedCase[],
  { index, count }: { index: number; count: number },
): { cases: PlannedCase[]; shard: RunHeader['shard'] } {
  const plan = hash(
    JSON.stringify(
      cases.map(({ skill, evalset, testCase }) => [skill, evalset, testCase.id, inputOf(testCase)]),
    ),
  );
  return {
    cases: cases.filter((_, position) => position % count === index - 1),
    shard: { index, count, plan },
  };
}
