// Controls that keep their value in the URL.
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { formatCount } from '../format.ts';
import type { Tone } from './badge.tsx';
import { route, setParams } from './router.ts';

/** Holds the parameter `q`. The slash key moves the focus here. */
export function SearchBox({ label }: { label: string }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== '/' || (event.target as Element).matches('input, textarea, select')) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      aria-keyshortcuts="/"
      placeholder={label}
      value={route.value.params.q ?? ''}
      onInput={(event) => setParams({ q: event.currentTarget.value })}
    />
  );
}

/** `all` names the choice that filters nothing. With one value there is nothing to choose, and nothing is drawn. */
export function Select({
  param,
  all,
  values,
}: {
  param: string;
  all: string;
  values: readonly string[];
}): VNode | null {
  if (values.length < 2) return null;
  return (
    <select
      aria-label={`Filter by ${param}`}
      value={route.value.params[param] ?? ''}
      onChange={(event) => setParams({ [param]: event.currentTarget.value })}
    >
      <option value="">{all}</option>
      {values.map((value) => (
        <option key={value} value={value}>
          {value}
        </option>
      ))}
    </select>
  );
}

export interface Chip {
  value: string;
  label: string;
  count: number;
  tone: Tone;
}

/** Toggles, of which one at most is on. Those that count nothing are left out. */
export function Chips({ param, chips }: { param: string; chips: Chip[] }): VNode {
  const current = route.value.params[param];
  return (
    <div class="chips">
      {chips
        .filter(({ value, count }) => count > 0 || value === current)
        .map(({ value, label, count, tone }) => (
          <button
            key={value}
            type="button"
            class="chip"
            data-tone={tone}
            aria-pressed={value === current}
            onClick={() => setParams({ [param]: value === current ? undefined : value })}
          >
            {label} <span class="count">{formatCount(count)}</span>
          </button>
        ))}
    </div>
  );
}
