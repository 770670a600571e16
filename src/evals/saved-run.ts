// Reads a run from a journal or a `--json` document. Either may have travelled through CI artefacts.
import * as z from 'zod';
import { readJson } from '../core/documents.ts';
import { EddError } from '../core/errors.ts';
import { isRecord } from '../core/json.ts';
import { check, formatPath } from '../core/validate.ts';
import { journalLines } from './journal-file.ts';
import type { CaseResult, RunFooter, RunHeader, RunReport } from './results.ts';
import { summarize } from './summary.ts';

/** The fields that verdicts and reports cannot do without. Built on first use: a run that only writes needs none. */
const Header = z.lazy(() =>
  z.object({
    id: z.string(),
    started_at: z.string(),
    model: z.string(),
    planned: z.int(),
    evalsets: z.array(z.object({ evalset: z.string(), threshold: z.number() })),
    rerun_flags: z.array(z.string()),
    problems: z.array(z.object({ message: z.string() })),
  }),
);
const Case = z.lazy(() =>
  z.object({
    skill: z.string().nullable(),
    evalset: z.string(),
    id: z.string(),
    kind: z.enum(['unit', 'trigger']),
    status: z.enum(['passed', 'failed', 'error', 'skipped']),
    input: z.string(),
    checks: z.array(z.object({ name: z.string(), passed: z.boolean(), detail: z.string() })),
    duration_ms: z.number(),
  }),
);
const Footer = z.lazy(() =>
  z.object({
    duration_ms: z.number(),
    usage: z.object({ requests: z.number(), input_tokens: z.number(), output_tokens: z.number() }),
    model_versions: z.array(z.string()),
  }),
);

function notARun(file: string, why: string, line?: number): EddError {
  return new EddError('NOT_A_RUN', `This is not a run that edd saved: ${why}.`, {
    file,
    line,
    hint: 'Give a journal from .edd/runs/, or the output of `edd eval --json`.',
  });
}

function insist(schema: z.ZodType, value: unknown, file: string, line?: number): void {
  const result = check(schema, value);
  if (!result.ok) throw notARun(file, `${formatPath(result.path)} ${result.reason}`.trim(), line);
}

function checkedHeader(value: unknown, file: string): RunHeader {
  if (!isRecord(value) || !('planned' in value)) throw notARun(file, 'it has no run header');
  if (value.version !== 1) {
    throw new EddError('RUN_VERSION', `The run is in format ${value.version}, and this edd reads format 1.`, {
      file,
      hint: 'Read it with the edd that wrote it.',
    });
  }
  insist(Header, value, file);
  return value as unknown as RunHeader;
}

export function readHeader(file: string): RunHeader {
  const [first] = journalLines(file);
  return checkedHeader(first && 'header' in first ? first.header : undefined, file);
}

/** A torn line is left out, so the run has fewer cases than it planned and reads as incomplete. */
function readJournal(file: string): RunReport {
  const header = readHeader(file);
  const cases: CaseResult[] = [];
  let footer: RunFooter | undefined;
  let number = 0;
  for (const line of journalLines(file)) {
    number++;
    if (line && 'case' in line) {
      insist(Case, line.case, file, number);
      cases.push(line.case);
    } else if (line && 'footer' in line) {
      insist(Footer, line.footer, file, number);
      footer = line.footer;
    }
  }
  return summarize(header, cases, footer);
}

function readDocument(file: string): RunReport {
  const { value } = readJson(file);
  const header = checkedHeader(value, file);
  insist(Footer, value, file);
  insist(z.object({ cases: z.array(Case) }), value, file);
  const { cases, status, duration_ms, usage, model_versions, interrupted } = value as RunReport;
  const footer = { duration_ms, usage, model_versions, interrupted };
  // The document of a killed run has a footer's fields, though its journal had no footer.
  const cutShort = interrupted && status !== 'passed';
  return { ...summarize(header, cases, cutShort ? undefined : footer), ...footer };
}

export function readSavedRun(file: string): RunReport {
  const [first] = journalLines(file);
  return file.endsWith('.jsonl') || (first && 'header' in first) ? readJournal(file) : readDocument(file);
}
