import type { CaseResult } from '../../evals/results.ts';
import { fold, wordsOf } from '../search.ts';
import type { Params } from '../ui/router.ts';
import { type CaseRef, isFlaky, NO_SKILL } from '../wording.ts';

const SEARCHED_CHARACTERS = 5000;

/** A case's name in a URL. */
export function caseParam({ skill, evalset, id }: CaseRef): string {
  return `${skill ?? ''}:${evalset}:${id}`;
}

const haystacks = new WeakMap<CaseResult, string>();

function haystackOf(result: CaseResult): string {
  let haystack = haystacks.get(result);
  if (haystack === undefined) {
    const { id, skill, input, output, reason, checks } = result;
    const texts = [id, skill, input, output, reason?.message, ...checks.map((check) => check.detail)];
    haystack = fold(texts.map((text) => text?.slice(0, SEARCHED_CHARACTERS)).join('\n'));
    haystacks.set(result, haystack);
  }
  return haystack;
}

/** Like `matcher`, but each case's text is folded only once. */
export function searchFor(query?: string): (result: CaseResult) => boolean {
  const words = wordsOf(query);
  return (result) => words.every((word) => haystackOf(result).includes(word));
}

/** Whether a case is one of those counted in a column of the routing matrix. */
function wentTo({ should_trigger, selected }: CaseResult, chosen: string): boolean {
  if (!should_trigger || !selected) return false;
  return chosen === NO_SKILL ? selected.length === 0 : selected.includes(chosen);
}

/** The cases that pass every filter but `status`, whose chips count them. */
export function inScope<T extends CaseResult>(
  cases: readonly T[],
  { q, skill, kind, evalset, chose }: Params,
): T[] {
  const found = searchFor(q);
  return cases.filter(
    (result) =>
      (!skill || (result.skill ?? NO_SKILL) === skill) &&
      (!kind || result.kind === kind) &&
      (!evalset || result.evalset === evalset) &&
      (!chose || wentTo(result, chose)) &&
      found(result),
  );
}

export function hasStatus(result: CaseResult, status: string): boolean {
  return status === 'flaky' ? isFlaky(result) : result.status === status;
}
