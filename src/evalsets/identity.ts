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
      return `${testCase.skill ?? ''}\n${foldQuery(testCase.query)}`;
    case 'direct':
      return JSON.stringify(testCase.input);
    case 'script':
      return JSON.stringify([testCase.script, testCase.args]);
    case 'conversation':
      return testCase.scenario?.startingPrompt ?? testCase.turns.map((turn) => turn.prompt).join('\n');
  }
}

/** Gives an id to each case that has none. A repeated id gets a number, or is refused if ids `mustDiffer`. */
export function assignIds(entries: readonly Entry[], document: Document, mustDiffer: boolean): void {
  const uses = new Map<string, number>();
  const pending: Case[] = [];
  for (const { at, testCase } of entries) {
    const { id } = testCase;
    const before = uses.size;
    if (id && uses.set(id, 1).size > before) continue;
    if (id && mustDiffer) {
      const first = entries.find((entry) => entry.testCase.id === id) as Entry;
      throw invalidAt(
        document,
        at,
        `duplicate id "${id}", first used on line ${document.lineOf(first.at)}.`,
        {
          hint: 'Give each case an id of its own.',
        },
      );
    }
    pending.push(testCase);
  }
  for (const testCase of pending) {
    const stem = testCase.id || `case-${crc32(questionOf(testCase)).toString(36)}`;
    let use = uses.get(stem) ?? 0;
    do testCase.id = ++use === 1 ? stem : `${stem}-${use}`;
    while (uses.has(testCase.id));
    uses.set(stem, use);
    if (use > 1) uses.set(testCase.id, 1);
  }
}

/** Refuses a query that is labelled both ways for one skill, since one of its cases must fail. */
export function refuseContradictions(entries: readonly Entry[], document: Document): void {
  const labelled = new Map<string, { at: Entry['at']; shouldTrigger: boolean }>();
  for (const { at, testCase } of entries) {
    if (testCase.type !== 'trigger' || testCase.unfinished) continue;
    const key = questionOf(testCase);
    const first = labelled.get(key);
    if (!first) labelled.set(key, { at, shouldTrigger: testCase.shouldTrigger });
    else if (first.shouldTrigger !== testCase.shouldTrigger) {
      const reason = `"${truncate(testCase.query, 60)}" is labelled both ways, here and on line ${document.lineOf(first.at)}.`;
      throw invalidAt(document, at, reason, { hint: 'Remove the wrong one.' });
    }
  }
}
