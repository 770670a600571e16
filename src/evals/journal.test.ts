import { mkdirSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { tempProject } from '../../test/support/project.ts';
import { recordRun, runOf, unitCase, variedCases } from '../../test/support/runs.ts';
import { rememberSecret } from '../core/secrets.ts';
import { journalReporter, listRuns, newRunId, readRun } from './journal.ts';

const journalOf = (id: string) => `.edd/runs/${id}.jsonl`;

test('a run reads back as it was reported, with lines longer than a read', () => {
  const project = tempProject();
  const report = recordRun(project.root, [...variedCases(), unitCase('long', '語'.repeat(100_000))]);
  expect(readRun(project)).toEqual(report);
  expect(readRun(project, report.id.slice(0, 8))).toEqual(report);
  expect(readRun(project, project.path(journalOf(report.id)))).toEqual(report);
});

test('ids sort in the order they were made', () => {
  const ids = Array.from({ length: 50 }, newRunId);
  expect([...new Set(ids)].sort()).toEqual(ids);
});

test('cases reach the disk while the run goes on, and a run with no end is incomplete', async () => {
  const project = tempProject();
  const journal = journalReporter(project);
  journal.onStart?.(runOf([unitCase('a')]).header);
  journal.onCase?.(unitCase('a'));
  await vi.waitFor(() => expect(readRun(project).summary.passed).toBe(1));
  expect([readRun(project).status, listRuns(project)[0].status]).toEqual(['error', 'error']);
});

test('a journal cut at any point never reads as passed', () => {
  const project = tempProject();
  const file = journalOf(recordRun(project.root, [unitCase('a', '語'), unitCase('b')]).id);
  const whole = Buffer.from(project.read(file));
  for (let length = whole.length - 2; length > whole.indexOf('\n'); length -= 13) {
    truncateSync(project.path(file), length);
    expect([readRun(project).status, listRuns(project)[0].status]).toEqual(['error', 'error']);
  }
  truncateSync(project.path(file), 10);
  expect(listRuns(project)).toEqual([]);
  expect(() => readRun(project)).toThrow('no run header');
});

test('a lost line in the middle makes the run incomplete', () => {
  const project = tempProject();
  const file = journalOf(recordRun(project.root, [unitCase('a', 'x', 'y'), unitCase('b')]).id);
  project.write({ [file]: project.read(file).replace('{"case":', '{"ca') });
  expect(readRun(project)).toMatchObject({ status: 'error', summary: { passed: 1, failed: 0 } });
});

test('the history is newest first, with totals for each skill', () => {
  const project = tempProject();
  const many = Array.from({ length: 600 }, (_, index) =>
    unitCase('a', 'x', 'x', { skill: `skill-${index}` }),
  );
  const reports = [variedCases(), many].map((cases) => recordRun(project.root, cases)).reverse();
  expect(listRuns(project)).toMatchObject(
    reports.map(({ id, status, summary, usage, skills }) => ({ id, status, summary, usage, skills })),
  );
});

test('keys are hidden, even those that JSON escapes or that look like a number in it', () => {
  const project = tempProject();
  for (const secret of ['pass"word\\9', '86421357']) rememberSecret(secret);
  recordRun(project.root, [
    unitCase('a', 'pass"word\\9'),
    unitCase('b', '86421357', '86421357', { duration_ms: 86421357 }),
  ]);
  expect(readRun(project).cases.map(({ output }) => output)).toEqual(['[redacted]', '[redacted]']);
});

test('a write that fails mid-run is reported at the end', () => {
  const project = tempProject();
  const { header, report } = runOf([unitCase('a', 'x'.repeat(100_000))]);
  const journal = journalReporter(project);
  journal.onStart?.(header);
  rmSync(project.path(journalOf(header.id)));
  mkdirSync(project.path(journalOf(header.id)));
  journal.onCase?.(report.cases[0]);
  expect(() => journal.onEnd?.(report)).toThrow(
    expect.objectContaining({ code: 'FILE_UNWRITABLE', incomplete: true }),
  );
});

test('the oldest runs go, past 200 runs or 1 GiB', () => {
  const old = Array.from({ length: 205 }, (_, index) => `2001-${1000 + index}`);
  const project = tempProject(Object.fromEntries(old.map((id) => [journalOf(id), ''])));
  const kept = () =>
    readdirSync(project.path('.edd/runs'))
      .map((name) => name.replace('.jsonl', ''))
      .sort();
  const first = recordRun(project.root, [unitCase('a')]).id;
  expect(kept()).toEqual([...old.slice(-199), first]);
  truncateSync(project.path(journalOf(first)), 2 ** 30 + 1);
  const second = recordRun(project.root, [unitCase('a')]).id;
  expect(kept()).toEqual([first, second]);
});

test('what is not a run is refused by name', () => {
  const { report } = runOf([unitCase('a')]);
  const project = tempProject({
    'other.json': { name: 'x' },
    'newer.json': { ...report, version: 2 },
    'edited.json': { ...report, cases: [{ ...report.cases[0], status: 'ok' }] },
  });
  expect(() => readRun(project)).toThrow('no runs yet');
  expect(() => readRun(project, project.path('other.json'))).toThrow('not a run that edd saved');
  expect(() => readRun(project, project.path('newer.json'))).toThrow('format 2');
  expect(() => readRun(project, project.path('edited.json'))).toThrow('cases[0].status');
  for (const id of ['2001-a', '2001-b']) recordRun(project.root, [], { id });
  expect(() => readRun(project, '2001')).toThrow('2 runs start with');
  expect(() => readRun(project, 'nope')).toThrow('neither a run nor a file');
});
