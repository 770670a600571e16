import { groupBy } from '../core/collections.ts';
import { locatedMessage } from '../core/places.ts';
import type { CaseResult, RunReport } from '../evals/results.ts';
import { evalsetKey } from '../evals/summary.ts';
import { tally } from '../evals/verdict.ts';
import { caseReason, printedText, shortfall, verdictReason } from '../web/wording.ts';
import { explainFailure } from './findings.ts';
import { escapeMarkup, excerpt, oneLine } from './text.ts';

const MAX_TEXT = 4000;

function tag(name: string, attributes: Record<string, string | number>): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escapeMarkup(oneLine(String(value), 1000))}"`,
  );
  return name + pairs.join('');
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function counts(cases: CaseResult[]): Record<string, number> {
  const { total, failed, errors, skipped } = tally(cases);
  return { tests: total, failures: failed, errors, skipped };
}

function outcome(report: RunReport, result: CaseResult): string[] {
  const { status, reason } = result;
  if (status === 'passed') return [];
  const message = caseReason(result);
  if (status === 'skipped') return [`<${tag('skipped', { message })}/>`];
  const [name, type, body] =
    status === 'failed'
      ? [
          'failure',
          result.checks.find((check) => !check.passed)?.name,
          explainFailure(report, result, MAX_TEXT),
        ]
      : ['error', reason?.code, excerpt(reason?.hint ?? message, MAX_TEXT)];
  const printed = printedText(result);
  return [
    `<${tag(name, { message, type: type ?? name })}>${escapeMarkup(body)}</${name}>`,
    ...(printed ? [`<system-out>${escapeMarkup(excerpt(printed, MAX_TEXT))}</system-out>`] : []),
  ];
}

function testCase(report: RunReport, result: CaseResult): string {
  const { skill, kind, id, evalset, duration_ms } = result;
  const head = tag('testcase', {
    classname: `${skill ?? evalset}.${kind}`,
    name: id,
    file: evalset,
    time: seconds(duration_ms),
  });
  const inner = outcome(report, result).map((line) => `      ${line}\n`);
  return inner.length > 0 ? `    <${head}>\n${inner.join('')}    </testcase>\n` : `    <${head}/>\n`;
}

/** JUnit has only cases. So what went wrong outside any case becomes one, lest the file read as a pass. */
function runErrors(report: RunReport): CaseResult[] {
  const { status, summary, problems } = report;
  const reasons = problems
    .filter(({ severity }) => severity === 'error')
    .map((problem) => ({ code: problem.code, message: locatedMessage(problem), hint: problem.hint }));
  const unexplained = status !== 'passed' && summary.failed + summary.errors + reasons.length === 0;
  const stopped = shortfall(report) ?? (unexplained ? verdictReason(report) : undefined);
  if (stopped) reasons.push({ code: 'INCOMPLETE', message: stopped, hint: undefined });
  const blank = { skill: null, evalset: 'edd', input: '', output: null, selected: null, duration_ms: 0 };
  return reasons.map((reason, index) => ({
    ...blank,
    id: `run-${index + 1}`,
    kind: 'unit',
    status: 'error',
    checks: [],
    reason,
  }));
}

export function* render(report: RunReport): Generator<string> {
  const cases = [...report.cases, ...runErrors(report)];
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<${tag('testsuites', { name: 'edd', ...counts(cases), time: seconds(report.duration_ms) })}>\n`;
  for (const suite of groupBy(cases, evalsetKey).values()) {
    const { skill, kind, evalset } = suite[0] as CaseResult;
    const name = skill === null ? evalset : `${skill} ${kind} (${evalset})`;
    const time = seconds(suite.reduce((sum, result) => sum + result.duration_ms, 0));
    yield `  <${tag('testsuite', { name, ...counts(suite), time, timestamp: report.started_at.slice(0, 19) })}>\n`;
    for (const result of suite) yield testCase(report, result);
    yield '  </testsuite>\n';
  }
  yield '</testsuites>\n';
}
