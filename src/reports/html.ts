import { createHash } from 'node:crypto';
import { readText } from '../core/files.ts';
import { packagePath } from '../core/package.ts';
import { redact } from '../core/secrets.ts';
import { truncate } from '../core/text.ts';
import type { Comparison } from '../evals/compare.ts';
import type { RunReport } from '../evals/results.ts';
import { CHANGES, COMPARISON_VERDICTS } from '../web/comparison-wording.ts';
import type { PageData, ShownRun } from '../web/page-data.ts';
import { VERDICTS } from '../web/wording.ts';
import { rerunCommand } from './findings.ts';

/** A page must still open when every output is megabytes long: the more cases, the sooner a text is cut. */
const TEXT_BUDGET = 20_000_000;
const MIN_TEXT = 2000;

const hashSource = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

function page(title: string, data: PageData, cases: number): string {
  const script = readText(packagePath('dist', 'web', 'report.js'));
  const style = readText(packagePath('dist', 'web', 'report.css'));
  const longest = Math.max(MIN_TEXT, Math.floor(TEXT_BUDGET / Math.max(1, cases)));
  const json = JSON.stringify(data, (_, value) =>
    typeof value === 'string' ? truncate(redact(value), longest) : value,
  );
  const policy = `default-src 'none'; script-src ${hashSource(script)}; style-src ${hashSource(style)}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · edd</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>${title}. The rest of this report needs JavaScript.</noscript>
<div id="app"></div>
<script type="application/json" id="data">${json.replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** A run as the web views take it. */
export function shownRun(report: RunReport): ShownRun {
  const cases = report.cases.map((result) =>
    result.status === 'passed' ? result : { ...result, rerun: rerunCommand(report, result) },
  );
  return { ...report, cases };
}

export function render(report: RunReport): string[] {
  return [page(VERDICTS[report.status], { run: shownRun(report) }, report.cases.length)];
}

export function comparisonPage(comparison: Comparison): string {
  const pairs = CHANGES.reduce((sum, { change }) => sum + comparison[change].length, 0);
  return page(COMPARISON_VERDICTS[comparison.status], { comparison }, 2 * pairs);
}
