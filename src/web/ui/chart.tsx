import type { VNode } from 'preact';
import type { Tone } from './badge.tsx';

export interface Point {
  /** Null leaves a gap. */
  value: number | null;
  tone: Tone;
  /** Fills what the value leaves of the scale. */
  above?: Tone;
  /** Shown on hover. */
  label: string;
  href: string;
}

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

/** A bar for each point, oldest first, on a scale from 0 to `max`. The keyboard skips it, so a table must have the same links. */
export function Bars({
  label,
  points,
  max,
  slots = points.length,
}: {
  label: string;
  points: Point[];
  max: number;
  slots?: number;
}): VNode {
  return (
    <ol
      class="bars"
      aria-label={label}
      style={{ gridTemplateColumns: `repeat(${Math.max(slots, points.length)}, 1fr)` }}
    >
      {points.map(({ value, tone, above, label: title, href }) => (
        <li key={href}>
          <a href={href} title={title} aria-label={title} tabIndex={-1}>
            {above && <span class="above" data-tone={above} />}
            {value !== null && (
              <span data-tone={tone} style={{ height: percent(max > 0 ? value / max : 0) }} />
            )}
          </a>
        </li>
      ))}
    </ol>
  );
}

interface ChartProps {
  title: string;
  /** The latest value, in words. */
  latest: string;
  points: Point[];
  max: number;
  format(value: number): string;
  /** Under the first and the last point. */
  span: [string, string];
}

const MIN_SLOTS = 20;

export function Chart({ title, latest, points, max, format, span }: ChartProps): VNode {
  return (
    <figure class="card chart">
      <figcaption>
        <span class="label">{title}</span>
        <strong>{latest}</strong>
      </figcaption>
      <div class="chart-scale label">
        <span>{max > 0 && format(max)}</span>
        <span>{format(0)}</span>
      </div>
      <Bars label={`${title} of each run`} points={points} max={max} slots={MIN_SLOTS} />
      <p class="label">{[...new Set(span)].join(' to ')}</p>
    </figure>
  );
}
