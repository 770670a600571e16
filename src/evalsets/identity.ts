// What makes two cases the same one.
import { crc32 } from 'node:zlib';
import type { Document } from '../core/documents.ts';
import { truncate } from '../core/text.ts';
import { invalidAt } from '../core/validate.ts';
import type { Case } from './case.ts';
import type { Entry } from './source.ts';

/** Queries that differ only in letter case, width or spacing are one query. */
export function foldQuery(query: string): string {
  return query.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
}

/** What a case asks, without what it expects: correcting an expectation keeps the case's history. */
function questionOf(testCase: Case): string {
  switch (testCase.type) {
    case 'trigger':
      return `${testCase.skill ?? ''}\n${testCase.query}`;
    case 'direct':
      return JSON.stringify(testCase.input);
    case 'script':
      return JSON.stringify([testCase.script, testCase.args]);
    case 'conversation':
      return testCase.scenario?.startingPrompt ?? testCase.turns.map((turn) => turn.prompt).join('\n');
  }
}

/** Refuses an id that is used twice, and gives one to each case that has none. */
export function assignIds(entries: readonly Entry[], document: Document): void {
  const taken = new Map<string, Entry>();
  for (const entry of entries) {
    const { id } = entry.testCase;
    if (!id) continue;
    const first = taken.get(id);
    if (first) {
      throw invalidAt(
        document,
        entry.at,
        `duplicate id "${id}", first used on line ${document.lineOf(first.at)}.`,
        {
          hint: 'Give each case an id of its own.',
        },
      );
    }
    taken.set(id, entry);
  }
  const uses = new Map<string, number>();
  for (const { testCase } of entries) {
    while (!testCase.id) {
      const stem = `case-${crc32(questionOf(testCase)).toString(36)}`;
      const use = (uses.get(stem) ?? 0) + 1;
      uses.set(stem, use);
      const id = use === 1 ? stem : `${stem}-${use}`;
      if (!taken.has(id)) testCase.id = id;
    }
  }
}

/** Refuses a query that is labelled both ways for one skill, since one of its cases must fail. */
export function refuseContradictions(entries: readonly Entry[], document: Document): void {
  const labelled = new Map<string, { at: Entry['at']; shouldTrigger: boolean }>();
  for (const { at, testCase } of entries) {
    if (testCase.type !== 'trigger' || testCase.unfinished) continue;
    const key = `${testCase.skill ?? ''}\n${foldQuery(testCase.query)}`;
    const first = labelled.get(key);
    if (!first) labelled.set(key, { at, shouldTrigger: testCase.shouldTrigger });
    else if (first.shouldTrigger !== testCase.shouldTrigger) {
      const reason = `"${truncate(testCase.query, 60)}" is labelled both ways, here and on line ${document.lineOf(first.at)}.`;
      throw invalidAt(document, at, reason, { hint: 'Remove the wrong one.' });
    }
  }
}
