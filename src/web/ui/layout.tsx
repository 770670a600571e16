import type { ComponentChildren, VNode } from 'preact';
import type { CaseStatus } from '../../evals/results.ts';
import { formatCount } from '../format.ts';
import { StatusIcon, type Tone } from './badge.tsx';

interface Parent {
  children?: ComponentChildren;
}

/** The frame of a page. `bar` stands beside the logo. */
export function Shell({ bar, children }: Parent & { bar: ComponentChildren }): VNode {
  return (
    <div class="shell">
      <header class="top-bar">
        <span class="logo">edd</span>
        {bar}
      </header>
      <main>{children}</main>
    </div>
  );
}

/** A view's heading: its verdict, why, and on the other side its `children`. */
export function Verdict({
  status,
  title,
  reasons,
  children,
}: Parent & { status?: CaseStatus; title: string; reasons: string[] }): VNode {
  return (
    <div class="verdict">
      <div class="verdict-text">
        <h1>
          {status && <StatusIcon status={status} />}
          {title}
        </h1>
        {reasons.map((reason) => (
          <p key={reason} class="muted">
            {reason}
          </p>
        ))}
      </div>
      {children}
    </div>
  );
}

/** Labelled values in a row. Those without a value are left out. */
export function Stats({ values }: { values: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="stats">
      {Object.entries(values).map(
        ([label, value]) =>
          (value || value === 0) && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { label: string; href: string; current: boolean; count?: number }[];
}): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <a key={tab.label} href={tab.href} aria-current={tab.current ? 'page' : undefined}>
          {tab.label}
          {tab.count !== undefined && <span class="count">{formatCount(tab.count)}</span>}
        </a>
      ))}
    </nav>
  );
}

export function Section({ title, note, children }: Parent & { title: string; note?: string }): VNode {
  return (
    <section class="section">
      <h2>{title}</h2>
      {note && <p class="muted">{note}</p>}
      {children}
    </section>
  );
}

export function Callout({ tone, title, children }: Parent & { tone: Tone; title: string }): VNode {
  return (
    <div class="callout" data-tone={tone}>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Empty({ title, children }: Parent & { title: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

/** A region that scrolls by itself, and so must be reachable by keyboard. */
export function Scroller({ label, class: name, children }: Parent & { label: string; class: string }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it.
    <section class={`scroller ${name}`} aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

/** A list beside the detail of its chosen item. A narrow screen shows the list until `open`, then the detail. */
export function Split({
  list,
  open,
  backHref,
  children,
}: Parent & { list: ComponentChildren; open: boolean; backHref: string }): VNode {
  return (
    <div class="split" data-open={open}>
      <div class="split-list">{list}</div>
      <a class="split-back" href={backHref}>
        ‹ Back to the list
      </a>
      {children}
    </div>
  );
}
