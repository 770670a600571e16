import { basename } from 'node:path';
import { groupBy } from '../../core/collections.ts';
import { locatedMessage } from '../../core/places.ts';
import type { EvalsetResult, Rate, RunReport } from '../../evals/results.ts';
import {
  formatInterval,
  formatPercent,
  formatRate,
  formatTally,
  formatUsage,
  tallyParts,
  usedModel,
} from '../../web/format.ts';
import { NO_SKILL, runTime, VERDICTS, verdictReason, worstFirst } from '../../web/wording.ts';
import { firstOf, oneLine } from '../text.ts';
import type { TerminalOptions } from './reporter.ts';
import { andMore, badge, paint, type Screen, table, widthOf } from './screen.ts';

const MAX_EVALSETS = 40;
const MAX_PROBLEMS = 20;

export function problemLines({ problems }: RunReport, screen: Screen): string[] {
  const lines = firstOf(
    problems.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error')),
    MAX_PROBLEMS,
    (problem) => {
      const { severity, hint } = problem;
      const label = paint(screen, severity === 'error' ? 'failed' : 'error', severity);
      return [
        `${label}: ${oneLine(locatedMessage(problem), 1000)}`,
        ...(hint ? [`  ${oneLine(hint, 1000)}`] : []),
      ];
    },
    andMore(screen),
  );
  return lines.length > 0 ? [...lines, ''] : [];
}

function notesOf({ summary, threshold }: EvalsetResult, screen: Screen): string {
  const unjudged = tallyParts({ ...summary, passed: 0, failed: 0 });
  const needs = summary.failed > 0 ? [screen.colors.dim(`needs ${formatPercent(threshold)}`)] : [];
  return [...unjudged.map(({ status, text }) => paint(screen, status, text)), ...needs].join(', ');
}

/** Recall, specificity and pass^k. */
function finerFigures({ recall, specificity, pass_k }: EvalsetResult, { colors }: Screen): string[] {
  const named = (name: string, rate?: Rate): string =>
    rate
      ? `${colors.dim(name)} ${formatPercent(rate.passed / rate.of)} ${colors.dim(`(${formatInterval(rate)})`)}`
      : '';
  const allTrials = pass_k ? `${colors.dim(`pass^${pass_k.k}`)} ${formatPercent(pass_k.value)}` : '';
  return [named('recall', recall), named('specificity', specificity), allTrials];
}

export function evalsetLines(report: RunReport, screen: Screen, { detailed }: TerminalOptions): string[] {
  const all = detailed || report.evalsets.length <= MAX_EVALSETS;
  const shown = all ? report.evalsets : worstFirst(report.evalsets).slice(0, MAX_EVALSETS);
  const nameOf = ({ skill, kind }: EvalsetResult): string => `${skill} ${kind}`;
  const namesakes = groupBy(report.evalsets, nameOf);
  const rows = shown.map((set) => {
    const plain = set.skill && namesakes.get(nameOf(set))?.length === 1;
    const head = [
      `${paint(screen, set.status)} ${oneLine(set.skill ?? NO_SKILL, 64)}`,
      screen.colors.dim(plain ? set.kind : `${set.kind} ${oneLine(basename(set.evalset))}`),
      formatRate(set.accuracy),
    ];
    return { head, finer: finerFigures(set, screen), notes: notesOf(set, screen) };
  });

  let lines = table(rows.map(({ head, finer, notes }) => [...head, notes, ...finer]));
  if (lines.some((line) => widthOf(line) > screen.columns)) {
    const below = table(rows.map(({ finer }) => finer));
    lines = table(rows.map(({ head, notes }) => [...head, notes])).flatMap((line, index) =>
      below[index] ? [line, `    ${below[index]}`] : [line],
    );
  }
  if (!all) lines.push(andMore(screen)(report.evalsets.length - shown.length));
  return lines.length > 0 ? [...lines, ''] : [];
}

export function verdictLines(report: RunReport, screen: Screen): string[] {
  const { dim } = screen.colors;
  const { summary, usage, shard } = report;
  const counts = tallyParts(summary).map(({ status, text }) => paint(screen, status, text));
  const rows = [
    [dim('Cases'), counts.join(', ') || formatTally(summary)],
    ...(usedModel(usage) ? [[dim('Model'), `${oneLine(report.model)} · ${formatUsage(usage)}`]] : []),
    [
      dim('Run'),
      `${oneLine(report.id)}${shard ? ` · shard ${shard.index}/${shard.count}` : ''} · ${runTime(report)}`,
    ],
  ];
  const verdict = badge(screen, report.status, VERDICTS[report.status].toUpperCase());
  return [...table(rows), '', `${verdict} ${verdictReason(report)}`];
}
