import { type Listing, listSkill, listSkills } from '../agents/catalogue.ts';
import { cutToBudget } from '../agents/listing-budget.ts';
import { memoize, once } from '../core/collections.ts';
import { locatedMessage } from '../core/places.ts';
import type { ConversationCase, TriggerCase, UnitCase } from '../evalsets/case.ts';
import { OFFLINE } from '../models/ids.ts';
import type { Skill } from '../skills/skill.ts';
import { withoutRouting } from './baseline.ts';
import { type CaseRun, failure, noVerdict, OFFLINE_VERDICT, type Verdict } from './case-run.ts';
import type { Evaluator } from './evaluator.ts';
import type { Plan, PlannedCase } from './plan.ts';
import { type RunSettings, trialRule } from './run-settings.ts';
import { createRouter, runTriggerCase } from './trigger-case.ts';
import { callDirectly, converse, type Perform, runUnitTrial } from './unit-case.ts';
import { UNFINISHED } from './verdict.ts';

export interface CaseRunner {
  catalogue(): Promise<readonly Listing[]>;
  run(planned: PlannedCase, run: CaseRun): Promise<Verdict>;
}

/** Of several trials that must all pass: a failure decides, and otherwise a missing verdict does. */
function allMustPass(verdicts: Verdict[]): Verdict {
  const judged = verdicts.filter(({ status }) => status === 'passed' || status === 'failed');
  const telling =
    verdicts.find(({ status }) => status === 'failed') ?? verdicts.find(({ status }) => status !== 'passed');
  return {
    ...(telling ?? (verdicts[0] as Verdict)),
    trials: judged.map(({ status }) => ({ passed: status === 'passed' })),
  };
}

/** Decides how each case of a plan is run. What several cases need is prepared once, when the first needs it. */
export function createCaseRunner(plan: Plan, evaluator: Evaluator, settings: RunSettings): CaseRunner {
  const { runner, models, state } = evaluator;
  const { config } = state.project;
  const offline = models.id === OFFLINE;
  const grader = { runner, judge: settings.judge, defaultJudge: config.judge };
  const skills = new Map<string | null, Skill>(plan.skills.map((skill) => [skill.name, skill]));

  const loadFailure = memoize(async (skill: Skill) => (await listSkill(skill, runner)).broken);
  const catalogue = once(async () => settings.catalogue ?? listSkills(plan.skills, runner));
  const router = memoize(async (budget: number | undefined) => {
    const whole = await catalogue();
    return createRouter(budget ? cutToBudget(whole, budget) : whole);
  });
  const screen = once(async () =>
    (await import('../scoring/keyword-screen.ts')).keywordScreen(await catalogue()),
  );
  const targetWith = memoize(async (skill: string | null) =>
    (await import('./skill-target.ts')).skillTarget(await catalogue(), skill, runner, state.project),
  );
  const targetWithout = memoize(async (skill: string | null) => {
    const others = (await catalogue()).filter(({ name }) => name !== skill);
    return (await import('./skill-target.ts')).skillTarget(others, null, runner, state.project);
  });

  async function runTrigger(planned: PlannedCase<TriggerCase>, run: CaseRun): Promise<Verdict> {
    const { skill, testCase } = planned;
    if (offline) {
      const hint =
        skill === null ? undefined : (await screen())(testCase.query, skill, testCase.shouldTrigger);
      return { ...OFFLINE_VERDICT, hint };
    }
    const rule = trialRule(planned, settings, config);
    const verdict = await runTriggerCase(planned, run, await router(settings.listingBudget), rule);
    if (!settings.listingBudget || verdict.status !== 'failed') return verdict;
    const uncut = await runTriggerCase(planned, run, await router(undefined), rule, { unrecorded: true });
    return { ...verdict, lost_to_budget: uncut.status === 'passed' };
  }

  async function runTrials(testCase: UnitCase, perform: Perform, run: CaseRun): Promise<Verdict> {
    const trial = (index: number): Promise<Verdict> =>
      runUnitTrial(testCase, perform, run.trial(index), grader);
    const first = await trial(0);
    const { repeat = 1 } = settings;
    // A case that asked no model would only give the same result again.
    if (repeat === 1 || !(run.usage || testCase.type === 'conversation')) return first;
    return allMustPass([
      first,
      ...(await Promise.all(Array.from({ length: repeat - 1 }, (_, index) => trial(index + 1)))),
    ]);
  }

  async function runConversation(
    skill: string | null,
    testCase: ConversationCase,
    run: CaseRun,
  ): Promise<Verdict> {
    if (offline && (settings.target?.usesModel ?? true)) return OFFLINE_VERDICT;
    const verdict = await runTrials(
      testCase,
      converse(testCase, settings.target ?? (await targetWith(skill))),
      run,
    );
    if (!settings.baseline || skill === null) return verdict;
    const fair = withoutRouting(testCase);
    const bare = converse(fair, await targetWithout(skill));
    const { status, checks = [] } = await runUnitTrial(
      fair,
      bare,
      run.trial(0, { unrecorded: true }),
      grader,
    );
    return { ...verdict, baseline: { status, checks } };
  }

  return {
    catalogue,
    async run(planned, run) {
      const { testCase } = planned;
      const { unfinished, unrunnable } = testCase;
      if (unfinished)
        return { ...failure('unfinished', unfinished), reason: { code: UNFINISHED, message: unfinished } };
      if (unrunnable) return noVerdict({ code: 'UNRUNNABLE', message: unrunnable });

      const skill = skills.get(planned.skill);
      const talksToOther = testCase.type === 'conversation' && settings.target;
      const broken = skill && !talksToOther && testCase.type !== 'script' && (await loadFailure(skill));
      if (broken)
        return failure(
          'load',
          `The skill could not be loaded: ${locatedMessage(broken)} ${broken.hint ?? ''}`.trim(),
        );

      switch (testCase.type) {
        case 'trigger':
          return runTrigger({ ...planned, testCase }, run);
        case 'conversation':
          return runConversation(planned.skill, testCase, run);
        case 'direct':
          return runTrials(testCase, callDirectly(testCase, skill as Skill, runner), run);
        case 'script': {
          const { runScript } = await import('./script-case.ts');
          return runTrials(
            testCase,
            runScript(testCase, skill as Skill, { timeoutMs: evaluator.timeoutMs }),
            run,
          );
        }
      }
    },
  };
}
