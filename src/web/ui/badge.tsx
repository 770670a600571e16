import type { ComponentChildren, VNode } from 'preact';
import type { CaseStatus, Rate, Tally } from '../../evals/results.ts';
import { formatCount, formatInterval, formatPercent, formatTally, tallyParts } from '../format.ts';

/** Sets `--tone` and `--tone-soft` on an element, through its `data-tone`. */
export type Tone = CaseStatus | 'accent' | 'neutral';

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

const STROKES: Record<CaseStatus, string> = {
  passed: 'M5 8.2l2.1 2.1L11 6',
  failed: 'M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6',
  error: 'M8 4.6v4M8 11.3v.1',
  skipped: 'M5.2 8h5.6',
};

/** Each status has a shape as well as a colour. */
export function StatusIcon({ status }: { status: CaseStatus }): VNode {
  return (
    <svg class="status-icon" data-tone={status} viewBox="0 0 16 16" role="img" aria-label={status}>
      <circle cx="8" cy="8" r="8" />
      <path d={STROKES[status]} />
    </svg>
  );
}

export function TallyBar({ tally }: { tally: Tally }): VNode {
  return (
    <div class="tally-bar" role="img" aria-label={formatTally(tally)}>
      {tallyParts(tally).map(({ status, count }) => (
        <span key={status} data-tone={status} style={{ flexGrow: count }} />
      ))}
    </div>
  );
}

/** A pass rate, with its 95% interval drawn on a scale from 0 to 100%. */
export function RateMeter({ rate }: { rate?: Rate }): VNode {
  if (!rate?.of) return <span class="muted">–</span>;
  const [low, high] = rate.interval;
  const share = rate.passed / rate.of;
  return (
    <span class="rate">
      <span>
        <strong>{formatPercent(share)}</strong>{' '}
        <span class="muted">
          {formatCount(rate.passed)}/{formatCount(rate.of)} · {formatInterval(rate)}
        </span>
      </span>
      <span class="rate-scale">
        <span class="rate-interval" style={{ left: `${low * 100}%`, width: `${(high - low) * 100}%` }} />
        <span class="rate-point" style={{ left: `${share * 100}%` }} />
      </span>
    </span>
  );
}
