// The HTML report: one run, or two side by side, drawn from the data inlined in the page.
import { render } from 'preact';
import type { PageData } from './page-data.ts';
import { CompareView } from './run/compare-view.tsx';
import { RunView } from './run/run-view.tsx';
import { Shell } from './ui/layout.tsx';

const data: PageData = JSON.parse(document.getElementById('data')?.textContent ?? '');

render(
  'run' in data ? (
    <Shell bar="Eval report">
      <RunView run={data.run} />
    </Shell>
  ) : (
    <Shell bar="Comparison">
      <CompareView comparison={data.comparison} />
    </Shell>
  ),
  document.getElementById('app') as HTMLElement,
);
