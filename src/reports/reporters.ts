import { resolve } from 'node:path';
import { EddError } from '../core/errors.ts';
import { writeAtomic } from '../core/files.ts';
import { loadProject } from '../core/project.ts';
import { didYouMean } from '../core/text.ts';
import type { Reporter, RunReport } from '../evals/results.ts';
import { checkWritable } from './destination.ts';
import { terminalReporter } from './terminal/reporter.ts';

/** Gives a report in pieces. `root` is the project's folder. */
type Render = (report: RunReport, root: string) => Iterable<string>;

const FORMATS = {
  json: () => import('./json.ts'),
  junit: () => import('./junit.ts'),
  markdown: () => import('./markdown.ts'),
  github: () => import('./github.ts'),
  html: () => import('./html.ts'),
} satisfies Record<string, () => Promise<{ render: Render }>>;

const NAMES = ['terminal', ...Object.keys(FORMATS)];
const HTML_FILE = 'edd-report.html';
const WRITE_CHARACTERS = 2 ** 16;

interface Spec {
  name: string;
  file?: string;
}

function refuse(message: string, hint?: string): EddError {
  return new EddError('BAD_REPORTER', message, { hint });
}

function parseSpec(spec: string): Spec {
  const [typed = '', ...rest] = spec.split('=');
  const name = typed.toLowerCase();
  if (!NAMES.includes(name)) throw refuse(`There is no reporter "${typed}".`, didYouMean(name, NAMES));
  const file = rest.length > 0 ? rest.join('=') : name === 'html' ? HTML_FILE : undefined;
  if (file === '') throw refuse(`--reporter ${spec} names no file.`, `Write --reporter ${name}=<file>.`);
  if (file !== undefined) checkWritable(file);
  return { name, file };
}

/** Annotations and the terminal's lines can share a log; a document needs stdout to itself. */
const takesStdout = ({ name, file }: Spec): boolean => !file && name !== 'terminal' && name !== 'github';

function checkClashes(specs: Spec[]): void {
  const taken = new Map<string, string>();
  for (const { name, file } of specs.filter((spec) => spec.file || takesStdout(spec))) {
    const place = file ? resolve(file) : 'stdout';
    if (taken.has(place)) {
      throw refuse(
        `The ${taken.get(place)} and ${name} reports would both go to ${file ?? place}.`,
        `Give one a file of its own: --reporter ${name}=<file>.`,
      );
    }
    taken.set(place, name);
  }
}

function* batches(pieces: Iterable<string>): Generator<string> {
  let batch = '';
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < WRITE_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

/**
 * The reporters for `--reporter name[=file]`. The terminal's is always among them, and moves to stderr
 * when a document takes stdout.
 */
export async function createReporters(
  specs: string[],
  options: { json: boolean; detailed: boolean },
): Promise<Reporter[]> {
  const parsed = [...new Set([...(options.json ? ['json'] : []), ...specs])].map(parseSpec);
  checkClashes(parsed);
  const log = parsed.some(takesStdout) ? process.stderr : process.stdout;
  const { root } = loadProject();
  const { detailed } = options;

  async function reporterFor(spec: Spec): Promise<Reporter> {
    const { name, file } = spec;
    async function deliver(pieces: Iterable<string>): Promise<void> {
      if (file) {
        writeAtomic(file, Buffer.concat(Array.from(batches(pieces), (batch) => Buffer.from(batch))));
        log.write(`Wrote ${file}\n`);
        return;
      }
      const stream = takesStdout(spec) ? process.stdout : log;
      for (const batch of batches(pieces)) await new Promise((written) => stream.write(batch, written));
    }
    if (name === 'terminal')
      return terminalReporter({ write: (text) => deliver([text]) }, { root, detailed });
    const { render }: { render: Render } = await FORMATS[name as keyof typeof FORMATS]();
    return { onEnd: (report) => deliver(render(report, root)) };
  }

  // Stdout is written last: if a file cannot be, the error is then the only document there.
  const others = parsed
    .filter(({ name, file }) => file || name !== 'terminal')
    .sort((a, b) => Number(takesStdout(a)) - Number(takesStdout(b)));
  return [terminalReporter(log, { root, detailed }), ...(await Promise.all(others.map(reporterFor)))];
}
