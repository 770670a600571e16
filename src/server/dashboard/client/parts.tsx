// What every page of the dashboard is made of.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { WireFailure } from '../../../runtime/wire.ts';
import type { Tone } from '../../../web/ui/badge.tsx';
import { Callout, Scroller, Stats, Tabs } from '../../../web/ui/layout.tsx';
import { href } from '../../../web/ui/router.ts';
import type { Resource } from './hooks.ts';

export type Crumb = [label: string, href: string];

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · edd`;
  }, [title]);
}

export function Crumbs({ crumbs }: { crumbs: Crumb[] }): VNode {
  return (
    <nav class="crumbs" aria-label="Breadcrumb">
      {crumbs.map(([label, link]) => (
        <span key={link}>
          <a href={link}>{label}</a>
        </span>
      ))}
    </nav>
  );
}

interface ViewProps {
  title: string;
  crumbs?: Crumb[];
  badges?: ComponentChildren;
  note?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function View({ title, crumbs, badges, note, actions, children }: ViewProps): VNode {
  useTitle(title);
  return (
    <div class="view">
      <div class="verdict heading">
        <div class="verdict-text">
          {crumbs && <Crumbs crumbs={crumbs} />}
          <div class="inline">
            <h1>{title}</h1>
            {badges}
          </div>
          {note && <p class="muted">{note}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Body({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <Scroller class="page" label={`${label} page`}>
      {children}
    </Scroller>
  );
}

export function Failure({ of, tone = 'failed' }: { of?: WireFailure | null; tone?: Tone }): VNode | null {
  if (!of) return null;
  const place = of.file ? `${of.file}${of.line ? `:${of.line}` : ''}: ` : '';
  return (
    <div role={tone === 'failed' ? 'alert' : 'status'}>
      <Callout tone={tone} title={place + of.message}>
        {of.hint}
      </Callout>
    </div>
  );
}

export function Problems({ problems }: { problems: WireFailure[] }): VNode | null {
  if (problems.length === 0) return null;
  return (
    <div class="stack">
      {problems.map((problem, index) => (
        <Failure key={index} of={problem} tone="error" />
      ))}
    </div>
  );
}

export function Busy({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="busy muted" role="status">
      <span class="spinner" />
      {children}
    </p>
  );
}

/** Stands in for a part of a page whose data has not come. */
export function Pending({ of: { failure } }: { of: Resource<unknown> }): VNode {
  return failure ? (
    <Failure of={failure} />
  ) : (
    <div class="loading">
      <Busy>Loading</Busy>
    </div>
  );
}

/** Stands in for a whole view. */
export function PendingView({
  of,
  title,
  crumbs,
}: {
  of: Resource<unknown>;
  title: string;
  crumbs?: Crumb[];
}): VNode {
  return (
    <View title={title} crumbs={crumbs}>
      <Body label={title}>
        <Pending of={of} />
      </Body>
    </View>
  );
}

/** Skills or agents, each a link to its page. */
export function Links({ section, names }: { section: string; names: readonly string[] }): VNode {
  return (
    <span class="inline">
      {names.map((name) => (
        <a key={name} href={href([section, name])}>
          {name}
        </a>
      ))}
    </span>
  );
}

interface Tab {
  /** The last part of its address. The first tab has none. */
  path?: string;
  label: string;
  count?: number;
  view: VNode;
}

/** Tabs with addresses under `base`, and the view of the one that is open. */
export function TabbedViews({ base, open, tabs }: { base: string[]; open?: string; tabs: Tab[] }): VNode {
  const current = tabs.find(({ path }) => path === open) ?? tabs[0];
  return (
    <>
      <Tabs
        label="Views"
        tabs={tabs.map((tab) => ({
          ...tab,
          href: href(tab.path ? [...base, tab.path] : base),
          current: tab === current,
        }))}
      />
      <Body key={current?.label} label={current?.label ?? ''}>
        {current?.view}
      </Body>
    </>
  );
}

/** Headline figures. */
export function Tiles({ values }: { values: Record<string, string> }): VNode {
  return (
    <div class="tiles">
      <Stats values={values} />
    </div>
  );
}

export function Disclosure({
  title,
  note,
  children,
}: {
  title: string;
  note?: string;
  children: ComponentChildren;
}): VNode {
  return (
    <details class="card disclosure">
      <summary>
        <strong>{title}</strong> <span class="label">{note}</span>
      </summary>
      {children}
    </details>
  );
}
