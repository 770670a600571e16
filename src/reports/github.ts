// GitHub Actions' workflow commands, which become annotations on a pull request's files.
import { resolve } from 'node:path';
import { memoize } from '../core/collections.ts';
import { isEddError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { portablePath, realPath } from '../core/paths.ts';
import type { CaseResult, RunReport } from '../evals/results.ts';
import { counted } from '../web/format.ts';
import { caseTitle, shortfall } from '../web/wording.ts';
import { byReason, explainFailure, failures, toleratedIn } from './findings.ts';
import { excerpt, oneLine } from './text.ts';

/** GitHub shows no more than this many errors, and as many warnings, from one step. */
const MAX_EACH = 10;
const MAX_MESSAGE = 4000;

interface Annotation {
  level: 'error' | 'warning' | 'notice';
  title: string;
  message: string;
  file?: string;
  line?: number;
}

function command({ level, title, message, file, line }: Annotation): string {
  const properties = Object.entries({ file, line, title })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${oneLine(String(value), 1000).replace(/[%:,]/g, encodeURIComponent)}`);
  return `::${level} ${properties.join(',')}::${excerpt(message, MAX_MESSAGE).replace(/[%\n]/g, encodeURIComponent)}\n`;
}

/** The line that gives the case's id or, in files without ids, its input. */
function lineOf(lines: string[], { id, input }: CaseResult): number | undefined {
  const ids = /(?:^|[\s{,"'])(?:id|eval_id|evalId|name)["']?\s*:\s*(?:"([^"]*)"|'([^']*)'|([^,}]+))/g;
  const tests = [
    (line: string): boolean =>
      line.includes(id) &&
      [...line.matchAll(ids)].some((match) => (match[1] ?? match[2] ?? match[3]?.trim()) === id),
    (line: string): boolean =>
      input !== '' && (line.includes(JSON.stringify(input)) || line.endsWith(` ${input}`)),
  ];
  return tests.map((test) => lines.findIndex(test) + 1).find((line) => line > 0);
}

function readLines(file: string): string[] {
  try {
    return readText(file).split('\n');
  } catch (error) {
    // Shards may be merged in a job that has no checkout.
    if (isEddError(error)) return [];
    throw error;
  }
}

export function render(report: RunReport, root: string): string[] {
  const workspace = realPath(process.env.GITHUB_WORKSPACE || root);
  const inWorkspace = (file: string): string => portablePath(workspace, resolve(root, file));
  const linesOf = memoize((evalset: string) => readLines(resolve(root, evalset)));
  const placeOf = (result: CaseResult): Pick<Annotation, 'file' | 'line'> => ({
    file: inWorkspace(result.evalset),
    line: lineOf(linesOf(result.evalset), result),
  });
  const withHint = (message: string, hint?: string): string => (hint ? `${message}\n${hint}` : message);

  const written: string[] = [];
  const totals = { error: 0, warning: 0 };
  function add(level: 'error' | 'warning', describe: () => Omit<Annotation, 'level'>): void {
    if (++totals[level] <= MAX_EACH) written.push(command({ level, ...describe() }));
  }

  const stopped =
    shortfall(report) ?? (report.summary.total === report.summary.skipped ? 'No case ran.' : undefined);
  if (stopped) add('error', () => ({ title: 'Incomplete run', message: stopped }));
  for (const { severity, code, message, hint, file, line } of report.problems) {
    add(severity, () => ({
      title: code,
      message: withHint(message, hint),
      file: file && inWorkspace(file),
      line,
    }));
  }
  for (const { message, hint, cases } of byReason(report, 'error')) {
    add('error', () => ({
      title: `${counted(cases.length, 'case')} got no verdict`,
      message: withHint(message, hint),
      ...placeOf(cases[0]),
    }));
  }
  const tolerated = toleratedIn(report);
  for (const result of failures(report)) {
    add(tolerated(result) ? 'warning' : 'error', () => ({
      title: caseTitle(result),
      message: explainFailure(report, result, 500),
      ...placeOf(result),
    }));
  }
  const left = Math.max(0, totals.error - MAX_EACH) + Math.max(0, totals.warning - MAX_EACH);
  if (left > 0)
    written.push(
      command({
        level: 'notice',
        title: 'edd',
        message: `${counted(left, 'more finding')}, past GitHub's limit on annotations.`,
      }),
    );
  return written;
}
