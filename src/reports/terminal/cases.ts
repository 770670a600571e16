import type { CaseResult, CheckResult, RunReport } from '../../evals/results.ts';
import { counted, formatCount } from '../../web/format.ts';
import {
  caseReason,
  caseTitle,
  formatSelected,
  printedText,
  showsOutput,
  trialsText,
} from '../../web/wording.ts';
import { byReason, failures, rerunCommand, type SharedReason } from '../findings.ts';
import { excerpt, firstOf, oneLine } from '../text.ts';
import { markedDifference, wrapText } from './marked.ts';
import type { TerminalOptions } from './reporter.ts';
import { andMore, badge, clip, paint, type Screen, section } from './screen.ts';

/** How many of each thing are shown, and how many characters and lines of each text. */
const BRIEF = { failures: 10, listed: 20, reasons: 8, checks: 5, characters: 600, lines: 10 };
const DETAILED = {
  failures: Infinity,
  listed: Infinity,
  reasons: Infinity,
  checks: Infinity,
  characters: 10_000,
  lines: 250,
};

const BADGES = { passed: 'PASS', failed: 'FAIL', error: 'ERROR', skipped: 'SKIP' };
const LABEL_COLUMNS = 9;
const MARGIN = LABEL_COLUMNS + 4;

interface View extends TerminalOptions {
  report: RunReport;
  screen: Screen;
  limits: typeof BRIEF;
}

/** The bar keeps a skill's text from passing for a line of edd's own, or for a CI runner's command. */
function field({ screen }: View, label: string, lines: string[]): string[] {
  return lines.map(
    (line, index) => `  ${screen.colors.dim(`${(index ? '' : label).padEnd(LABEL_COLUMNS)}│`)} ${line}`,
  );
}

function textField(view: View, label: string, text: string | null | undefined): string[] {
  if (!text) return [];
  const lines = wrapText(excerpt(text, view.limits.characters), view.screen.columns - MARGIN);
  return field(
    view,
    label,
    firstOf(lines, view.limits.lines, String, () => '…'),
  );
}

function checkLines(view: View, { name, passed, detail, expected, actual }: CheckResult): string[] {
  const { screen, limits } = view;
  const mark = paint(screen, passed ? 'passed' : 'failed');
  const head =
    `  ${mark} ${screen.colors.bold(oneLine(name))}  ${oneLine(detail, limits.characters)}`.trimEnd();
  if (expected === undefined || actual === undefined) {
    return [head, ...textField(view, 'expected', expected), ...textField(view, 'actual', actual)];
  }
  const marked = markedDifference(
    expected,
    actual,
    { ...screen, columns: screen.columns - MARGIN },
    limits.characters,
  );
  return [head, ...field(view, 'expected', marked.expected), ...field(view, 'actual', marked.actual)];
}

function rerunLine({ report, screen, root }: View, result: CaseResult): string {
  return `  ${screen.colors.dim('$')} ${screen.colors.cyan(oneLine(rerunCommand(report, result, root), 2000))}`;
}

function caseBlock(view: View, result: CaseResult): string[] {
  const { screen, limits, detailed } = view;
  const { status, selected, trials = [], baseline } = result;
  const checks = result.checks.filter((check) => detailed || !check.passed);
  const outputShown = checks.some((check) => showsOutput(check, result));
  return [
    `${badge(screen, status, BADGES[status])} ${screen.colors.bold(oneLine(caseTitle(result)))}`,
    ...textField(view, result.kind === 'trigger' ? 'query' : 'input', result.input),
    ...textField(
      view,
      'reason',
      result.status === 'failed'
        ? undefined
        : result.reason && [result.reason.message, result.reason.hint].join('\n').trim(),
    ),
    ...textField(view, 'chose', selected && formatSelected(selected)),
    ...textField(view, 'output', outputShown ? null : result.output),
    ...textField(view, 'printed', printedText(result)),
    ...textField(view, 'trials', trials.length > 1 && !selected ? trialsText(result) : null),
    ...textField(view, 'baseline', baseline && `${baseline.status} without the skill`),
    ...textField(view, 'budget', result.lost_to_budget ? 'Passes when the listing is not cut.' : null),
    ...firstOf(checks, limits.checks, (check) => checkLines(view, check), andMore(screen)),
    ...(status === 'failed' ? [rerunLine(view, result)] : []),
    '',
  ];
}

function failureLines(view: View): string[] {
  const { report, screen, limits } = view;
  const failed = failures(report);
  const rest = failed.slice(limits.failures);
  const brief = (result: CaseResult): string =>
    `  ${paint(screen, 'failed')} ${clip(oneLine(`${caseTitle(result)}  ${caseReason(result)}`, 400), screen.columns - 4)}`;
  return [
    ...failed.slice(0, limits.failures).flatMap((result) => caseBlock(view, result)),
    ...section(
      screen,
      counted(rest.length, 'more failure'),
      firstOf(rest, limits.listed, brief, andMore(screen)),
      'in full: edd report --reporter html',
    ),
  ];
}

function reasonLines(view: View, status: 'error' | 'skipped'): string[] {
  const { report, screen, limits, detailed } = view;
  const block = ({ message, hint, cases }: SharedReason): string[] => {
    const named = cases.slice(0, detailed ? undefined : 3).map((result) => oneLine(caseTitle(result)));
    const others = cases.length > named.length ? ` and ${formatCount(cases.length - named.length)} more` : '';
    return [
      `${badge(screen, status, BADGES[status])} ${screen.colors.bold(counted(cases.length, 'case'))}: ${oneLine(message, 1000)}`,
      ...(hint
        ? excerpt(hint, 1000)
            .split('\n')
            .map((line) => `  ${line}`)
        : []),
      ...(status === 'error' || detailed ? [screen.colors.dim(`  ${named.join(', ')}${others}`)] : []),
      ...(status === 'error' && cases.length === 1
        ? [...textField(view, 'printed', printedText(cases[0])), rerunLine(view, cases[0])]
        : []),
      '',
    ];
  };
  return firstOf(
    byReason(report, status),
    limits.reasons,
    block,
    (count) => `${andMore(screen)(count)} reasons\n`,
  );
}

function hintLines({ report, screen, limits }: View): string[] {
  const hint = (result: CaseResult): string[] => [
    `  ? ${oneLine(caseTitle(result))}  ${screen.colors.dim(oneLine(result.input, 80))}`,
    `    ${oneLine(result.hint ?? '', 400)}`,
  ];
  const lines = firstOf(
    report.cases.filter((result) => result.hint),
    limits.failures,
    hint,
    andMore(screen),
  );
  return section(screen, 'Hints', lines, 'from a keyword screen, not verdicts');
}

export function caseLines(report: RunReport, screen: Screen, options: TerminalOptions): string[] {
  const view = { ...options, report, screen, limits: options.detailed ? DETAILED : BRIEF };
  const passed = options.detailed ? report.cases.filter((result) => result.status === 'passed') : [];
  return [
    ...passed.flatMap((result) => caseBlock(view, result)),
    ...failureLines(view),
    ...reasonLines(view, 'error'),
    ...reasonLines(view, 'skipped'),
    ...hintLines(view),
  ];
}
