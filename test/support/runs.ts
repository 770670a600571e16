// Made-up results, for testing what is built on a run without running one.

import type { TimelineEvent, TimelineStep } from '../../src/core/timeline.ts';
import { addUsage, NO_USAGE } from '../../src/core/usage.ts';
import { journalReporter, newRunId } from '../../src/evals/journal.ts';
import type { CaseResult, RunHeader } from '../../src/evals/results.ts';
import { summarize } from '../../src/evals/summary.ts';
import type { Respond } from './model-server/index.ts';
import { type Files, functionSkill } from './project.ts';

const ONE_REQUEST = { ...NO_USAGE, requests: 1, input_tokens: 812, output_tokens: 24, cost_usd: 0.0003 };

/** A direct case of `slugify`, which passes when `actual` is `expected`. */
export function unitCase(
  id: string,
  expected = 'a',
  actual = expected,
  more: Partial<CaseResult> = {},
): CaseResult {
  const passed = expected === actual;
  const difference = passed ? { detail: '' } : { detail: 'The output differs.', expected, actual };
  const skill = more.skill ?? 'slugify';
  return {
    skill,
    evalset: `evalsets/${skill}/unit.evalset.json`,
    id,
    kind: 'unit',
    status: passed ? 'passed' : 'failed',
    input: '{"text":"Hello World"}',
    output: actual,
    selected: null,
    checks: [{ name: 'equals', passed, score: Number(passed), ...difference }],
    duration_ms: 2,
    ...more,
  };
}

/** A query for `skill`, for which each trial chose one skill or none. The last trial's choice stands. */
export function triggerCase(
  skill: string,
  id: string,
  query: string,
  choices: (string | null)[],
  should_trigger = true,
): CaseResult {
  const trials = choices.map((choice) => ({
    passed: (choice === skill) === should_trigger,
    selected: choice ? [choice] : [],
  }));
  const { passed, selected } = trials.at(-1) as (typeof trials)[number];
  const detail = `Chosen in ${choices.filter((choice) => choice === skill).length} of ${trials.length} trials.`;
  return {
    ...unitCase(id),
    skill,
    evalset: `evalsets/${skill}/trigger.evalset.json`,
    kind: 'trigger',
    status: passed ? 'passed' : 'failed',
    input: query,
    output: null,
    selected,
    should_trigger,
    trials,
    checks: [{ name: 'trigger', passed, score: Number(passed), detail }],
    duration_ms: 400 + 7 * query.length,
    usage: trials.map(() => ONE_REQUEST).reduce(addUsage, NO_USAGE),
  };
}

export function unjudged(
  result: CaseResult,
  status: 'error' | 'skipped',
  message: string,
  hint?: string,
): CaseResult {
  return {
    ...result,
    status,
    output: null,
    selected: null,
    checks: [],
    trials: undefined,
    reason: { code: 'MODEL_FAILED', message, hint },
  };
}

export function runOf(cases: CaseResult[], more: Partial<RunHeader> = {}) {
  const sets = cases.map(({ skill, evalset, kind }) => ({
    skill,
    evalset,
    kind,
    threshold: kind === 'unit' ? 1 : 0.9,
  }));
  const header: RunHeader = {
    version: 1,
    id: newRunId(),
    started_at: new Date().toISOString(),
    model: 'test-model',
    planned: cases.length,
    evalsets: [...new Map(sets.map((set) => [set.evalset, set])).values()],
    rerun_flags: [],
    problems: [],
    ...more,
  };
  const usage = cases.map((result) => result.usage ?? NO_USAGE).reduce(addUsage, NO_USAGE);
  return { header, report: summarize(header, cases, { duration_ms: 1234, usage, model_versions: [] }) };
}

/** Writes a run's journal into the project at `root`. */
export function recordRun(root: string, cases: CaseResult[], more: Partial<RunHeader> = {}) {
  const { header, report } = runOf(cases, more);
  const journal = journalReporter({ root });
  journal.onStart?.(header);
  for (const result of cases) journal.onCase?.(result);
  journal.onEnd?.(report);
  return report;
}

const timeline = (steps: TimelineStep[]): TimelineEvent[] =>
  steps.map((step, index) => ({ ...step, at: 1e12 + index * index * 19 }));

const QUERIES = {
  slugify: ['I need a URL for this title', 'Make a permalink of "Ten Tips"', 'この見出しをURL用にして'],
  'release-notes': [
    'Write up what changed in v2.3',
    'Draft the changelog from these commits',
    'リリースノートを書いて',
  ],
  'commit-message': ['Word a commit for this diff', 'Describe my staged changes', '为这个补丁写提交说明'],
  keigo: ['この文を敬語に直して', '取引先向けに丁寧にして', 'Make this Japanese email polite'],
};

/** A run's worth of cases with something of everything that a report can show. */
export function variedCases(): CaseResult[] {
  const triggers = Object.entries(QUERIES).flatMap(([skill, queries]) => [
    ...queries.map((query, index) => triggerCase(skill, `fires-${index + 1}`, query, [skill, skill])),
    triggerCase(skill, 'unrelated', 'What time is it in Lima?', [null, null], false),
  ]);
  const args = { range: 'v2.2..v2.3' };
  const notes = '## 2.3\n- Faster start-up\n- The --legacy flag is gone';
  const rubric = (name: string, passed: boolean, detail: string) => ({
    name: `rubric: ${name}`,
    passed,
    score: Number(passed),
    detail,
  });
  const checks = [
    rubric('Lists every change', true, 'Both commits appear as bullet points.'),
    rubric(
      'Calls out breaking changes',
      false,
      'The removal of --legacy is listed, but nothing marks it as breaking.',
    ),
  ];
  const conversation = unitCase('breaking-change', notes, notes, {
    skill: 'release-notes',
    status: 'failed',
    input: 'Write the release notes for v2.3',
    checks,
    baseline: { status: 'failed', checks },
    duration_ms: 1900,
    usage: addUsage(ONE_REQUEST, ONE_REQUEST),
    timeline: timeline([
      { type: 'trigger', topic: 'releases/tagged', payload: '{"tag":"v2.3"}' },
      { type: 'bundle_loaded', skills: ['release-notes'] },
      { type: 'context_loaded', messages: 0 },
      { type: 'tools_resolved', tools: ['release-notes', 'load_skill'] },
      { type: 'system_init', prompt: 'Use a skill when one fits the request.' },
      { type: 'user_message', text: 'Write the release notes for v2.3' },
      {
        type: 'llm_call',
        model: 'test-model',
        usage: ONE_REQUEST,
        duration_ms: 640,
        text: '',
        calls: [{ name: 'release-notes', args }],
      },
      { type: 'log', text: 'read 2 commits\n' },
      { type: 'tool_result', name: 'release-notes', args, result: notes, ok: true, duration_ms: 12 },
      { type: 'response', text: notes },
      { type: 'run_end', status: 'completed' },
    ]),
  });
  const outage = (id: string, ms: number) =>
    unjudged(
      triggerCase('keigo', id, 'お詫びの文面を整えて', ['keigo']),
      'error',
      `The model answered 503 after ${ms} ms.`,
      'Try again later.',
    );
  return [
    unitCase('plain', 'hello-world'),
    unitCase('accents', 'creme-brulee-for-two', 'crme-brle-for-two ', {
      input: '{"text":"Crème brûlée for two"}',
      timeline: timeline([{ type: 'log', text: 'dropped 3 characters' }]),
    }),
    unitCase('meeting', '明日の会議は十時に伺います。', '明日の会議は十時に行きます。', {
      skill: 'keigo',
      input: '{"text":"明日の会議は十時に行くよ。"}',
    }),
    conversation,
    ...triggers,
    {
      ...triggerCase('release-notes', 'summary', 'Summarise these commits', [
        'release-notes',
        'commit-message',
        'commit-message',
      ]),
      lost_to_budget: true,
    },
    triggerCase('slugify', 'anchor', 'Give this heading an anchor', [null, null]),
    outage('apology', 310),
    outage('apology-2', 1290),
  ];
}

/** A skill with just enough cases for tier 1, given a model that answers as `routeBySlug` does. */
export function slugProject(): Files {
  const queries = (fires: boolean, text: string) =>
    [1, 2, 3].map((n) => ({ query: `${text} ${n}`, should_trigger: fires }));
  return {
    ...functionSkill('slugify', "return params.text.toLowerCase().replaceAll(' ', '-');"),
    'evalsets/slugify/unit.evalset.json': { cases: [{ id: 'plain', input: { text: 'A B' }, expect: 'a-b' }] },
    'evalsets/slugify/trigger.evalset.json': {
      cases: [...queries(true, 'Make a slug of title'), ...queries(false, 'What is the root of')],
    },
  };
}

export const routeBySlug: Respond = ({ text, toolResults }) =>
  text.includes('slug of') && toolResults.length === 0
    ? { calls: [{ name: 'slugify', args: { text } }] }
    : undefined;
