import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { isFile } from '../../src/core/files.ts';
import { requireLazily } from '../../src/core/package.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Starts the browser that EDD_TEST_CHROMIUM names, or else the Chromium on PATH. */
export function launchBrowser(): Promise<Browser> {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.EDD_TEST_CHROMIUM ?? onPath.find(isFile);
  if (!executablePath) throw new Error('No Chromium is on PATH. Install it, or set EDD_TEST_CHROMIUM.');
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({ executablePath, args });
}

/** A page that closes when the test ends. `faults` collects exceptions and console errors, policy violations among them. */
export async function openPage(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(15_000);
  const faults: string[] = [];
  const requests: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return { page, faults, requests };
}

/** What axe finds wrong with the page as it stands, a line for each rule. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(readFileSync(requireLazily.resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate<import('axe-core').AxeResults>('axe.run()');
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target).join(', ')}`);
}
