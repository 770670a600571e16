// What a run with a model shows beyond its verdicts.
import type { Routing, RunReport } from '../../evals/results.ts';
import { counted, formatCost, formatCount, formatGain, formatRate, usedModel } from '../../web/format.ts';
import { type MatrixRow, matrixRows, takers, toMatrix } from '../../web/matrix.ts';
import { caseTitle, isFlaky, NO_SKILL, trialsText } from '../../web/wording.ts';
import { firstOf, oneLine } from '../text.ts';
import type { TerminalOptions } from './reporter.ts';
import { andMore, paint, type Screen, section, table, widthOf } from './screen.ts';

const MAX_ROWS = 15;
const MAX_COLUMNS = 17;
const MAX_TAKERS = 4;

interface View {
  report: RunReport;
  screen: Screen;
  /** Rows in each list. */
  limit: number;
}

function rowsOf<T>(
  { screen, limit }: View,
  items: T[],
  cells: (item: T) => string[],
  head?: string[],
): string[] {
  const rows = items.slice(0, limit).map(cells);
  const lines = head ? table([head.map((cell) => screen.colors.dim(cell)), ...rows], 1) : table(rows);
  return items.length > limit ? [...lines, andMore(screen)(items.length - limit)] : lines;
}

/** Columns are numbered, not named, so that a dozen skills fit in 80 columns. */
function grid(rows: MatrixRow[], screen: Screen): string[] | undefined {
  const columns = toMatrix(rows, MAX_COLUMNS)?.columns;
  if (!columns) return undefined;
  const { dim } = screen.colors;
  const cell = ({ owner, counts }: MatrixRow, selected: string | null): string => {
    const count = counts.get(selected);
    return count ? paint(screen, selected === owner ? 'passed' : 'failed', formatCount(count)) : dim('·');
  };
  const lines = table(
    [
      ['', ...columns.map((name, index) => dim(name === null ? 'none' : String(index + 1)))],
      ...columns.slice(0, -1).map((name, index) => {
        const row = rows[index];
        const label = `${dim(String(index + 1).padStart(2))} ${oneLine(name ?? '', 40)}`;
        return [label, ...(row ? columns.map((selected) => cell(row, selected)) : [])];
      }),
    ],
    1,
  );
  return lines.every((line) => widthOf(line) <= screen.columns) ? lines : undefined;
}

function routingLines(view: View, routing: Routing): string[] {
  const rows = matrixRows(routing);
  const losers = rows.filter((row) => row.lost > 0);
  if (losers.length === 0) return [];
  const lines = rows.length > 1 ? grid(rows, view.screen) : undefined;
  if (lines) return section(view.screen, 'Routing', lines, 'rows own the queries, columns were chosen');
  const listed = rowsOf(view, losers, (row) => [
    oneLine(row.owner, 64),
    `kept ${formatCount(row.counts.get(row.owner) ?? 0)}`,
    `lost ${firstOf(
      takers(row),
      MAX_TAKERS,
      ([name, count]) => `${formatCount(count)} to ${oneLine(name ?? NO_SKILL, 64)}`,
      () => '…',
    ).join(', ')}`,
  ]);
  const clean = rows.length - losers.length;
  return section(
    view.screen,
    'Routing',
    listed,
    clean > 0 ? `${counted(clean, 'other skill')} lost no query` : '',
  );
}

function scriptLines(view: View, { scripts }: Routing): string[] {
  if (scripts.length < 2) return [];
  return section(
    view.screen,
    'Triggers by script',
    rowsOf(view, scripts, (rate) => [oneLine(rate.script), formatRate(rate)]),
  );
}

function budgetLines(view: View): string[] {
  const { listing, cases } = view.report;
  if (!listing) return [];
  const lost = rowsOf(
    view,
    cases.filter((result) => result.lost_to_budget),
    (result) => [`${paint(view.screen, 'failed')} ${oneLine(caseTitle(result))}`, oneLine(result.input, 60)],
  );
  const cut =
    listing.cut.length > 0
      ? `cut ${counted(listing.cut.length, 'skill')}: ${oneLine(listing.cut.join(', '))}`
      : 'cut nothing';
  return section(
    view.screen,
    'Lost to the listing budget',
    lost.length > 0 ? lost : ['  No case.'],
    `${counted(listing.budget, 'character')} ${cut}`,
  );
}

function flakyLines(view: View): string[] {
  const lines = rowsOf(view, view.report.cases.filter(isFlaky), (result) => [
    `${paint(view.screen, result.status)} ${oneLine(caseTitle(result))}`,
    trialsText(result),
  ]);
  return section(view.screen, 'Flaky', lines, 'their trials disagreed');
}

function baselineLines(view: View): string[] {
  const { baselines = [] } = view.report;
  const gains = rowsOf(view, baselines, ({ skill, with_skill, without_skill }) => [
    oneLine(skill),
    view.screen.colors.bold(formatGain(with_skill, without_skill)),
    `with ${formatRate(with_skill)}`,
    `without ${formatRate(without_skill)}`,
  ]);
  const idle = baselines.flatMap(({ skill, pass_either_way }) =>
    pass_either_way.map((check) => ({ skill, ...check })),
  );
  return [
    ...section(view.screen, 'Gain over the baseline', gains),
    ...section(
      view.screen,
      'Checks that pass either way',
      rowsOf(view, idle, (item) => [oneLine(caseTitle(item)), oneLine(item.check)]),
      'they say nothing about the skill',
    ),
  ];
}

function costLines(view: View): string[] {
  const spenders = view.report.skills
    .filter(({ usage }) => usedModel(usage))
    .sort(
      (a, b) =>
        (b.usage.cost_usd ?? 0) - (a.usage.cost_usd ?? 0) || b.usage.input_tokens - a.usage.input_tokens,
    );
  if (spenders.length < 2) return [];
  const lines = rowsOf(
    view,
    spenders,
    ({ name, usage }) => [
      oneLine(name),
      ...[usage.requests, usage.cached, usage.input_tokens, usage.output_tokens].map(formatCount),
      formatCost(usage.cost_usd),
    ],
    ['', 'requests', 'cached', 'tokens in', 'tokens out', 'cost'],
  );
  return section(view.screen, 'Cost by skill', lines);
}

export function insightLines(report: RunReport, screen: Screen, { detailed }: TerminalOptions): string[] {
  const view = { report, screen, limit: detailed ? Infinity : MAX_ROWS };
  const { routing } = report;
  return [
    ...(routing ? [...routingLines(view, routing), ...scriptLines(view, routing)] : []),
    ...budgetLines(view),
    ...flakyLines(view),
    ...baselineLines(view),
    ...costLines(view),
  ];
}
