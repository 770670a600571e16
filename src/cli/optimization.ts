// What `edd optimize` prints.
import type { Theft } from '../authoring/optimize/blame.ts';
import type { Optimization } from '../authoring/optimize/optimize.ts';
import type { Round } from '../authoring/optimize/search.ts';
import { plural, shellQuote } from '../core/text.ts';
import { firstOf, oneLine } from '../reports/text.ts';
import { formatRate, formatUsage } from '../web/format.ts';
import { colors, table } from './output.ts';

const MAX_THEFTS = 20;
const WHOLE = 2000;

const quoted = (text: string): string => `"${oneLine(text)}"`;

export function describeRound({ description, outcome }: Round): string {
  const label = { kept: 'kept', no_better: 'no better', takes_queries: "takes a neighbour's query" }[outcome];
  return colors.dim(`Tried ${quoted(description)}: ${label}.`);
}

function theftLines({ query, owner, thief, finding, phrase = '' }: Theft): string[] {
  const explanation = {
    phrase: [`Without ${colors.yellow(quoted(phrase))} in ${thief}'s description, ${owner} gets it back.`],
    diffuse: [`Removing no single phrase of ${thief}'s description gives it back.`],
    unsteady: ['Fresh trials did not repeat this.'],
    untested: [],
  }[finding];
  return [`${thief} takes ${quoted(query)} from ${owner}.`, ...explanation.map((line) => `  ${line}`)];
}

function scoreTable({ report, proposed }: Optimization): string {
  const rows = (['positives', 'negatives', 'all'] as const).map((side) => [
    side,
    formatRate(report.before[side]),
    formatRate(report.after[side]),
  ]);
  return proposed
    ? table(['untouched', 'before', 'after'], rows)
    : table(
        ['untouched', 'now'],
        rows.map((row) => row.slice(0, 2)),
      );
}

function conclusion({ verdict, report, proposed, rounds, skill }: Optimization): string {
  const changes = `${report.fixed} fixed, ${report.broken} broken, p = ${report.p_value.toPrecision(2)}`;
  const addMore = `Add more: edd cases ${shellQuote(skill)}`;
  switch (verdict) {
    case 'better':
      return `The gain is more than chance explains (${changes}).`;
    case 'noise':
      return `The difference is within the noise (${changes}).`;
    case 'too_few':
      return proposed
        ? `The untouched queries are too few to tell a gain from noise (${changes}). ${addMore}`
        : `The queries are too few to improve on: each of the three splits needs a positive. ${addMore}`;
    case 'worse':
      return report.taken[0]
        ? `The rewrite is refused: it takes ${quoted(report.taken[0])} from a neighbour.`
        : `The rewrite is refused: it does worse on the untouched queries (${changes}).`;
    case 'unchanged':
      return rounds.length > 0
        ? `None of ${plural(rounds.length, 'rewrite')} did better.`
        : 'No rewrite was tried.';
  }
}

function nextStep({ written, proposed, verdict, status, skill }: Optimization): string[] {
  if (written.length > 0) {
    const files = written.map((file) => `${colors.green('wrote')} ${file}`);
    return [...files, `If it was promoted, promote it again: edd promote ${shellQuote(skill)}`];
  }
  const writable = proposed && verdict !== 'worse' && status === 'passed';
  return [`Nothing was written.${writable ? ' Add --write to save it.' : ''}`];
}

export function describeOptimization(result: Optimization): string {
  const { thefts, description, proposed, splits, model, usage } = result;
  const sections = [
    firstOf(thefts, MAX_THEFTS, theftLines, (count) => `And ${count} more: see --json.`),
    proposed
      ? [colors.red(`- ${oneLine(description, WHOLE)}`), colors.green(`+ ${oneLine(proposed, WHOLE)}`)]
      : [],
    [
      `Queries: ${splits.learn} to learn from, ${splits.select} to select on, ${splits.report} untouched.`,
      scoreTable(result),
    ],
    [conclusion(result), ...nextStep(result), colors.dim(`${model} · ${formatUsage(usage)}`)],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}
