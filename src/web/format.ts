// How figures are written, in the terminal and in pages alike.
import { memoize } from '../core/collections.ts';
import type { Usage } from '../core/usage.ts';
import type { CaseStatus, Rate, Tally } from '../evals/results.ts';

/** Groups digits without `Intl`, whose first use slows a short run noticeably. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** Never rounds to 100% or 0% a share that is not. */
export function formatPercent(share: number): string {
  const percent = Math.round(share * 100);
  if (percent === 100 && share < 1 - 1e-9) return '>99%';
  return percent === 0 && share > 1e-9 ? '<1%' : `${percent}%`;
}

export function formatInterval({ interval: [low, high] }: Rate): string {
  return `${Math.floor(low * 100 + 1e-9)}–${Math.ceil(high * 100 - 1e-9)}%`;
}

/** Such as `9/10 90% (59–99%)`. */
export function formatRate(rate: Rate | undefined): string {
  if (!rate || rate.of === 0) return '';
  const { passed, of } = rate;
  return `${formatCount(passed)}/${formatCount(of)} ${formatPercent(passed / of)} (${formatInterval(rate)})`;
}

export function formatGain(withSkill: Rate, without: Rate): string {
  if (withSkill.of === 0 || without.of === 0) return 'no verdict';
  const points = Math.round((withSkill.passed / withSkill.of - without.passed / without.of) * 100);
  return `${points > 0 ? '+' : ''}${points} points`;
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return ms < 1 ? '<1 ms' : `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatCost(usd: number | null): string {
  if (usd === null) return 'price unknown';
  if (usd === 0) return '$0';
  return usd < 0.0001 ? '<$0.0001' : `$${usd.toFixed(usd < 1 ? 4 : 2)}`;
}

export function formatRequests({ requests, cached }: Usage): string {
  return counted(requests, 'request') + (cached > 0 ? `, ${formatCount(cached)} cached` : '');
}

export function formatTokens({ input_tokens, output_tokens }: Usage): string {
  return `${formatCount(input_tokens)} in, ${formatCount(output_tokens)} out`;
}

export function formatUsage(usage: Usage): string {
  return `${formatRequests(usage)} · tokens ${formatTokens(usage)} · ${formatCost(usage.cost_usd)}`;
}

export function usedModel(usage: Usage | undefined): usage is Usage {
  return usage !== undefined && usage.requests + usage.cached > 0;
}

/** The counts that are not zero, worst first. */
export function tallyParts(tally: Tally): { status: CaseStatus; count: number; text: string }[] {
  const parts = [
    { status: 'failed', count: tally.failed, text: `${formatCount(tally.failed)} failed` },
    { status: 'error', count: tally.errors, text: counted(tally.errors, 'error') },
    { status: 'skipped', count: tally.skipped, text: `${formatCount(tally.skipped)} skipped` },
    { status: 'passed', count: tally.passed, text: `${formatCount(tally.passed)} passed` },
  ] as const;
  return parts.filter(({ count }) => count > 0);
}

export function formatTally(tally: Tally): string {
  return (
    tallyParts(tally)
      .map(({ text }) => text)
      .join(', ') || 'no cases'
  );
}

export const STATUS_MARKS: Record<CaseStatus, string> = {
  passed: '✓',
  failed: '✗',
  error: '!',
  skipped: '○',
};

export function escapeCharacter(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** Making a formatter takes far longer than using one, and a list that scrolls needs many a frame. */
const timeFormat = memoize(
  (timeStyle: 'short' | 'medium') => new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle }),
);

/** In the reader's own time zone. */
export function formatTime(time: string | number, style: 'short' | 'medium' = 'short'): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : timeFormat(style).format(date);
}

/** To the second. */
export function formatMoment(time: string): string {
  return formatTime(time, 'medium');
}
