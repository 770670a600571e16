import { pathToFileURL } from 'node:url';
import type { Browser, BrowserContextOptions } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { CaseResult } from '../../src/evals/results.ts';
import { accessibilityFaults, launchBrowser, openPage } from '../support/browser.ts';
import { tempProject } from '../support/project.ts';
import { recordRun, triggerCase, unitCase, variedCases } from '../support/runs.ts';

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

const eventually = <T>(read: () => Promise<T>) => expect.poll(read, { timeout: 15_000 });

/** The report of one run, or the comparison of two. */
async function open(runs: CaseResult[][], options?: BrowserContextOptions) {
  const project = tempProject();
  for (const cases of runs) recordRun(project.root, cases);
  await project.edd(
    ...(runs.length > 1 ? ['compare', '--html', 'edd-report.html'] : ['report', '--reporter', 'html']),
  );
  const opened = await openPage(browser, pathToFileURL(project.path('edd-report.html')).href, options);
  const { page } = opened;
  return {
    ...opened,
    rows: () => page.getByRole('listbox').locator('strong').allTextContents(),
    detail: page.getByRole('region', { name: 'Case detail' }),
  };
}

test('failures come first with their difference marked, and the keyboard moves through them', async () => {
  const { page, rows, detail, faults, requests } = await open([variedCases()]);
  expect((await rows()).slice(0, 3)).toEqual(['accents', 'meeting', 'breaking-change']);
  await page.getByRole('listbox').press('ArrowDown');
  await eventually(() => detail.locator('del, ins').allTextContents()).toEqual(['伺い', '行き']);
  expect(await detail.locator('.command code').textContent()).toBe(
    'edd eval evalsets/keigo/unit.evalset.json:meeting',
  );

  await page.keyboard.press('ArrowDown');
  await detail.getByText('nothing marks it as breaking').first().waitFor();
  expect((await detail.locator('.step-label').allTextContents()).join()).toBe(
    'TRIGGER,BUNDLE LOADED,CONTEXT LOADED,TOOLS RESOLVED,SYSTEM INIT,USER MESSAGE,LLM CALL,LOG,TOOL RESULT,RESPONSE,RUN END',
  );
  await detail.getByText('LLM CALL').click();
  await detail.getByText('"range": "v2.2..v2.3"').waitFor();
  expect([faults, requests.length]).toEqual([[], 1]);
});

test('filters live in the URL, and a cell of the matrix opens its queries', async () => {
  const { page, rows } = await open([variedCases()]);
  await page.getByRole('searchbox').fill('ＣＯＭＭＩＴＳ');
  await page.getByRole('button', { name: /^Failed/ }).click();
  await page.waitForURL(/status=failed/);
  await page.reload();
  await eventually(rows).toEqual(['breaking-change', 'summary']);

  await page.getByRole('link', { name: 'Routing' }).click();
  await page.getByRole('link', { name: '1 query for slugify went to no skill' }).click();
  await eventually(rows).toEqual(['anchor']);
  await page.goBack();
  await page.getByRole('heading', { name: 'Who took whose queries' }).waitFor();
});

test('with many skills, the matrix becomes a list of losses', async () => {
  const cases = Array.from({ length: 60 }, (_, index) =>
    triggerCase(`s${index}`, `q${index}`, 'query', [`s${index || 7}`]),
  );
  const { page, rows } = await open([cases]);
  await page.getByRole('link', { name: 'Routing' }).click();
  await page.getByRole('link', { name: 's7 × 1' }).click();
  await eventually(rows).toEqual(['q0']);
});

test('markup in a result stays text, and the policy stops any other script', async () => {
  const markup = '</script><!--<img src=x onerror="document.title=1">';
  const { page, detail, faults } = await open([[unitCase(markup, 'a', markup, { input: markup })]]);
  expect(await detail.locator('pre').first().textContent()).toBe(markup);
  expect([await page.locator('img').count(), faults]).toEqual([0, []]);
  await expect(page.addScriptTag({ content: 'document.title = "ran"' })).rejects.toThrow(
    'Content Security Policy',
  );
});

test('of 10,000 cases, only those in view are drawn', async () => {
  const { page, rows } = await open([
    Array.from({ length: 10_000 }, (_, index) => unitCase(`case-${index}`)),
  ]);
  await page.getByRole('listbox').press('End');
  await eventually(async () => (await rows()).at(-1)).toBe('case-9999');
  expect((await rows()).length).toBeLessThan(50);
  await page.keyboard.type('/case-4242');
  await eventually(rows).toEqual(['case-4242']);
});

test('two runs stand side by side', async () => {
  const { page, rows, detail } = await open([
    [unitCase('fixed', 'a', 'b'), unitCase('broken', 'one two'), unitCase('removed')],
    [unitCase('fixed'), unitCase('broken', 'one two', 'one three')],
  ]);
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('Regression');
  expect(await rows()).toEqual(['broken', 'fixed', 'removed']);
  expect(await detail.locator('ins').first().textContent()).toBe('three');
  expect(await accessibilityFaults(page)).toEqual([]);
});

test.each([
  ['light', { colorScheme: 'light' }],
  ['dark', { colorScheme: 'dark' }],
  ['narrow', { viewport: { width: 390, height: 800 } }],
] as const)('every view is accessible and fits the screen: %s', async (_, options) => {
  const { page } = await open([variedCases()], options);
  async function check() {
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
  }
  for (const name of ['Summary', 'Routing', 'Cases']) {
    await page.getByRole('navigation').getByRole('link', { name }).click();
    await page.locator('[aria-current]', { hasText: name }).waitFor();
    await check();
  }
  await page.getByRole('option', { name: /breaking-change/ }).click();
  await page.getByRole('button', { name: 'Expand all' }).click();
  await check();
});
