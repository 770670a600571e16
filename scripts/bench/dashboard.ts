// The dashboard in headless Chromium, against a real `edd serve`. Times are the page's own.
import { gzipSync } from 'node:zlib';
import type { Browser, Page } from 'playwright-core';
import { EddError } from '../../src/core/errors.ts';
import { readBytes } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import { loadProject } from '../../src/core/project.ts';
import { plural } from '../../src/core/text.ts';
import { openStore } from '../../src/runtime/store/open.ts';
import { queuedRun } from '../../src/runtime/store/rows.ts';
import { endedRun } from '../../src/runtime/stored-run.ts';
import { failedEnding } from '../../src/runtime/turn.ts';
import { launchBrowser } from '../../test/support/browser.ts';
import { recordRun, unitCase } from '../../test/support/runs.ts';
import { EDD, median, type Suite } from './bench.ts';
import { merge, prose, testedSkill, times, tools } from './fixtures/generate.ts';
import type { Row } from './table.ts';

const AGENT = 'monitor';
const MAX_SCRIPT_KB = 150;
const MAX_FIRST_VIEW_MS = 500;
/** What "smoothly" is taken to mean: under three frames at 60 Hz, and an answer that feels immediate. */
const MAX_FRAME_MS = 50;
const MAX_FILTER_MS = 100;

async function storeHistory(root: string, count: number): Promise<void> {
  const store = await openStore(loadProject(root, {}));
  const { key } = await store.addAgent(AGENT, `agents/${AGENT}.toml`);
  const failure = failedEnding(new EddError('FAULT', 'The sensor is gone.'));
  const runs = times(count, (index) => {
    const run = queuedRun(key, { message: { topic: 'sensors/1', payload: `{"reading": ${index}}` } });
    return endedRun(
      { ...run, started_at: run.created_at },
      index % 100 === 50 ? failure : { type: 'turn.completed', data: { value: '' } },
    );
  });
  await Promise.all(runs.map((run) => store.write({ runs: [run] })));
  await store.close();
}

/** In the page: does `action`, and gives the time from `start` to the end of the first frame in which `condition` holds. */
function timeUntil(
  page: Page,
  condition: string,
  { action = '', start = 'performance.now()' } = {},
): Promise<number> {
  return page.evaluate(`(async () => {
    const start = ${start};
    const $ = (selector) => document.querySelector(selector);
    const enter = (selector, value) => {
      $(selector).value = value;
      for (const type of ['input', 'change']) $(selector).dispatchEvent(new Event(type));
    };
    ${action};
    do {
      if (performance.now() - start > 60_000) throw new Error('The page never showed it.');
      await new Promise(requestAnimationFrame);
    } while (!(${condition}));
    await new Promise(setTimeout);
    return performance.now() - start;
  })()`);
}

/** Scrolls a screenful a frame to the list's last item, and gives the 95th percentile time of the frames that moved. */
function scrollThrough(page: Page, items: number): Promise<number> {
  return page.evaluate(`(async () => {
    const list = document.querySelector('[role=listbox]');
    const frames = [];
    let moved = performance.now();
    for (let last = await new Promise(requestAnimationFrame); !list.querySelector('[aria-posinset="${items}"]'); ) {
      if (last - moved > 60_000) throw new Error('The list never reached its end.');
      const top = list.scrollTop;
      list.scrollTop += list.clientHeight;
      if (list.scrollTop > top) moved = last;
      const now = await new Promise(requestAnimationFrame);
      if (moved === last) frames.push(now - last);
      last = now;
    }
    return frames.sort((a, b) => a - b)[Math.floor(frames.length * 0.95)] ?? 0;
  })()`);
}

/** The median of `runs` measurements, each in a browser context with nothing cached. */
async function inFreshPages(
  browser: Browser,
  link: string,
  runs: number,
  measure: (page: Page) => Promise<number[]>,
): Promise<number[]> {
  const results: number[][] = [];
  while (results.length < runs) {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    await page.goto(link, { waitUntil: 'commit' });
    results.push(await measure(page));
    await page.close();
  }
  return (results[0] ?? []).map((_, index) => median(results.map((each) => each[index] as number)));
}

function row(work: string, figure: number, unit: string, limit?: number): Row {
  return {
    work: `dashboard: ${work}`,
    edd: `${Math.round(figure)} ${unit}`,
    ...(limit && { target: `under ${limit} ${unit}`, met: figure < limit }),
  };
}

export const dashboard: Suite = async function* ({ project, sized, runs }) {
  yield row(
    'script, gzipped',
    gzipSync(readBytes(packagePath('dist', 'web', 'dashboard.js'))).length / 1000,
    'KB',
    MAX_SCRIPT_KB,
  );

  const [skills, cases, history] = [sized(50), sized(10_000), sized(100_000)];
  const { root, start } = project({
    ...merge(tools(skills).map((tool) => testedSkill(tool, 20, 5))),
    [`agents/${AGENT}.toml`]: `[agent]\nname = "${AGENT}"\ntype = "plain"\nmodel = "offline"\ninstructions = "Watch."\n`,
  });
  const { id } = recordRun(
    root,
    times(cases, (index) => unitCase(`case-${index}`, prose(index, 12), prose(index % 50 ? index : -1, 12))),
  );
  await storeHistory(root, history);

  const server = start([EDD, 'serve', '--port', '0']);
  const browser = await launchBrowser();
  try {
    const [link = ''] = await server.until(/http\S+(?=\n)/);
    const firstView = (page: Page): Promise<number> => timeUntil(page, "$('tbody tr')", { start: '0' });
    const [first = 0] = await inFreshPages(browser, link, runs, async (page) => [await firstView(page)]);
    yield row(`first view, ${plural(skills, 'skill')}`, first, 'ms', MAX_FIRST_VIEW_MS);

    const lists = [
      {
        name: `a run of ${plural(cases, 'case')}`,
        path: `evals/${id}`,
        items: cases,
        filter: `enter('[type=search]', 'case-${cases - 1}')`,
        found: "$('.row')?.ariaSetSize === '1'",
      },
      {
        name: `a history of ${plural(history, 'run')}`,
        path: `agents/${AGENT}/runs`,
        items: history,
        filter: "enter('select', 'failed')",
        found: "$('.row .badge')?.textContent === 'failed'",
      },
    ];
    for (const { name, path, items, filter, found } of lists) {
      const [open = 0, scroll = 0, filtered = 0] = await inFreshPages(browser, link, runs, async (page) => {
        await firstView(page);
        return [
          await timeUntil(page, "$('.row')", { action: `location.hash = '/${path}'` }),
          await scrollThrough(page, items),
          await timeUntil(page, found, { action: filter }),
        ];
      });
      yield row(`open ${name}`, open, 'ms');
      yield row('scroll to its end, a screenful a frame: 95th percentile frame', scroll, 'ms', MAX_FRAME_MS);
      yield row('filter it', filtered, 'ms', MAX_FILTER_MS);
    }
  } finally {
    await browser.close();
    await server.finish('SIGTERM');
  }
};
