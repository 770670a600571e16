// A report for a pull request. Users' text only ever stands in code, where GitHub makes no link or mention of it.
import { locatedMessage } from '../core/places.ts';
import { redact } from '../core/secrets.ts';
import type { CaseResult, CheckResult, RunReport } from '../evals/results.ts';
import { codeSpan } from '../skills/design/markdown.ts';
import { difference, reveal, type Span } from '../web/difference.ts';
import {
  counted,
  formatCost,
  formatCount,
  formatGain,
  formatPercent,
  formatRate,
  formatRequests,
  formatTally,
  formatTokens,
  formatUsage,
  usedModel,
} from '../web/format.ts';
import { matrixRows, takers } from '../web/matrix.ts';
import {
  caseTitle,
  formatSelected,
  isFlaky,
  NO_SKILL,
  runTime,
  showsOutput,
  trialsText,
  VERDICTS,
  verdictReason,
  worstFirst,
} from '../web/wording.ts';
import { byReason, failures, rerunCommand } from './findings.ts';
import { escapeMarkup, excerpt, neutralize, oneLine } from './text.ts';

/** A comment holds 65,536 characters. Each part has a share of that, so that none crowds another out. */
const FAILURE_CHARACTERS = 25_000;
const TABLE_CHARACTERS = 4000;
const MAX_ITEMS = 30;
const MAX_TEXT = 500;
const MAX_CHECKS = 5;

const ICONS = { passed: '✅', failed: '❌', error: '⚠️', skipped: '⏭️' };

function code(text: string, length = 120): string {
  return codeSpan(oneLine(text, length).replaceAll('|', '\\|') || ' ');
}

/** As many items as fit in `characters`, and how many did not. */
function fitting<T>(items: T[], characters: number, show: (item: T) => string): string[] {
  const shown: string[] = [];
  let room = characters;
  for (const item of items) {
    const text = show(item);
    room -= text.length;
    if (room < 0 || shown.length === MAX_ITEMS)
      return [...shown, `\n… and ${formatCount(items.length - shown.length)} more.`];
    shown.push(text);
  }
  return shown;
}

function table<T>(title: string, head: string[], items: T[], cells: (item: T) => string[]): string[] {
  if (items.length === 0) return [];
  const row = (values: string[]): string => `| ${values.join(' | ')} |`;
  const rows = fitting(items, TABLE_CHARACTERS, (item) => row(cells(item)));
  return [`### ${title}`, [row(head), row(head.map(() => '---')), ...rows].join('\n')];
}

const plain = (text: string): string => escapeMarkup(excerpt(text, MAX_TEXT));

function marked(spans: Span[], tag: 'del' | 'ins'): string {
  const html = ({ kind, text }: Span): string =>
    kind === 'changed'
      ? `<${tag}>${escapeMarkup(neutralize(reveal(text)))}</${tag}>`
      : escapeMarkup(neutralize(text));
  return spans.map(html).join('');
}

const field = (label: string, html: string): string =>
  `<b>${label.padEnd(9)}</b>${html.replaceAll('\n', `\n${' '.repeat(9)}`)}`;

function checkFields({ name, detail, expected, actual }: CheckResult): string[] {
  const head = field('failed', plain(`${name}: ${detail}`));
  if (expected === undefined || actual === undefined) return [head];
  const sides = difference(redact(expected), redact(actual), MAX_TEXT);
  return [
    head,
    field('expected', marked(sides.expected, 'del')),
    field('actual', marked(sides.actual, 'ins')),
  ];
}

function failure(report: RunReport, result: CaseResult, open: boolean): string {
  const failed = result.checks.filter((check) => !check.passed).slice(0, MAX_CHECKS);
  const { input, output, selected, reason } = result;
  const fields = [
    field('input', plain(input)),
    ...(reason ? [field('reason', plain(reason.message))] : []),
    ...(selected ? [field('chose', plain(formatSelected(selected)))] : []),
    ...(output && !failed.some((check) => showsOutput(check, result))
      ? [field('output', plain(output))]
      : []),
    ...failed.flatMap(checkFields),
    field('rerun', plain(rerunCommand(report, result))),
  ];
  const summary = `<summary><code>${escapeMarkup(oneLine(caseTitle(result)))}</code></summary>`;
  return `<details${open ? ' open' : ''}>${summary}\n\n<pre>${fields.join('\n')}</pre>\n\n</details>`;
}

function findings(report: RunReport): string[] {
  const failed = failures(report);
  const unjudged = (['error', 'skipped'] as const).flatMap((status) => byReason(report, status));
  return [
    ...table('Problems', ['Problem'], report.problems, (problem) => [code(locatedMessage(problem), 400)]),
    ...table('No verdict', ['Cases', 'Reason'], unjudged, ({ message, hint = '', cases }) => [
      `${ICONS[cases[0].status]} ${formatCount(cases.length)} ${cases[0].status}`,
      code(`${message} ${hint}`.trim(), 400),
    ]),
    ...(failed.length > 0 ? ['### Failures'] : []),
    ...fitting(failed, FAILURE_CHARACTERS, (result) => failure(report, result, failed.length <= 3)),
  ];
}

function insights({ routing, cases, baselines = [], skills }: RunReport): string[] {
  const losses = (routing ? matrixRows(routing) : []).flatMap((row) =>
    takers(row).map(([taker, count]) => ({ row, taker, count })),
  );
  const scripts = routing && routing.scripts.length > 1 ? routing.scripts : [];
  return [
    ...table('Routing', ['Queries for', 'Went to', 'Count'], losses, ({ row, taker, count }) => [
      code(row.owner),
      taker === null ? NO_SKILL : code(taker),
      formatCount(count),
    ]),
    ...table('Triggers by script', ['Script', 'Accuracy'], scripts, (rate) => [
      code(rate.script),
      formatRate(rate),
    ]),
    ...table(
      'Lost to the listing budget',
      ['Case', 'Query'],
      cases.filter((result) => result.lost_to_budget),
      (result) => [code(caseTitle(result)), code(result.input)],
    ),
    ...table('Flaky', ['Case', 'Trials'], cases.filter(isFlaky), (result) => [
      code(caseTitle(result)),
      trialsText(result),
    ]),
    ...table(
      'Gain over the baseline',
      ['Skill', 'Gain', 'With', 'Without', 'Pass either way'],
      baselines,
      (item) => [
        code(item.skill),
        formatGain(item.with_skill, item.without_skill),
        formatRate(item.with_skill),
        formatRate(item.without_skill),
        counted(item.pass_either_way.length, 'check'),
      ],
    ),
    ...table(
      'Cost',
      ['Skill', 'Requests', 'Tokens', 'Cost'],
      skills.filter(({ usage }) => usedModel(usage)),
      ({ name, usage }) => [
        code(name),
        formatRequests(usage),
        formatTokens(usage),
        formatCost(usage.cost_usd),
      ],
    ),
  ];
}

export function render(report: RunReport): string[] {
  const { status, summary, usage } = report;
  const footer = [
    code(report.model),
    ...(usedModel(usage) ? [formatUsage(usage)] : []),
    runTime(report),
    `run ${code(report.id)}`,
  ];
  const blocks = [
    `## ${ICONS[status]} Evals: ${VERDICTS[status].toLowerCase()}`,
    `${verdictReason(report)} Cases: ${formatTally(summary)}.`,
    ...table(
      'Evalsets',
      ['', 'Skill', 'Kind', 'Accuracy (95% interval)', 'Recall', 'Specificity', 'Needs'],
      worstFirst(report.evalsets),
      (set) => [
        ICONS[set.status],
        code(set.skill ?? set.evalset),
        set.kind,
        formatRate(set.accuracy) +
          (set.pass_k ? `, pass^${set.pass_k.k} ${formatPercent(set.pass_k.value)}` : ''),
        formatRate(set.recall),
        formatRate(set.specificity),
        formatPercent(set.threshold),
      ],
    ),
    ...findings(report),
    ...insights(report),
    footer.join(' · '),
  ];
  return [`${blocks.join('\n\n')}\n`];
}
