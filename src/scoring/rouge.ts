import { memoize } from '../core/collections.ts';
import { EddError } from '../core/errors.ts';
import { didYouMean, plural } from '../core/text.ts';
import { stem, type Tokenizer, tokenize, words } from './tokenize.ts';
import type { RougeVariant } from './types.ts';

/** Each from 0 to 1. */
export interface RougeScore {
  /** The share of the candidate that is in the reference. */
  precision: number;
  /** The share of the reference that is in the candidate. */
  recall: number;
  f1: number;
}

export interface RougeOptions {
  /** By default `rouge1`. */
  variant?: RougeVariant;
  /** Splits a text into tokens. By default, as Google ADK does. */
  tokenizer?: Tokenizer;
}

/** ROUGE-L takes time in proportion to the product of the two lengths. */
const MAX_LCS_CELLS = 250_000 ** 2;
/** As many bits as can be added with a carry in a small integer. */
const LANE_BITS = 30;
const LANE = 2 ** LANE_BITS - 1;

/** The positions in `items` that are left when each of `others` takes one equal item away. */
function unmatched(items: readonly string[], others: readonly string[]): number[] {
  const available = new Map<string, number>();
  for (const other of others) available.set(other, (available.get(other) ?? 0) + 1);
  const left: number[] = [];
  items.forEach((item, position) => {
    const count = available.get(item);
    if (count) available.set(item, count - 1);
    else left.push(position);
  });
  return left;
}

function bigrams(tokens: readonly string[]): string[] {
  return tokens.slice(1).map((token, index) => `${tokens[index]}\0${token}`);
}

/** The length of the longest common subsequence, by Hyyrö's bit-parallel method, one lane of `a` at a time. */
function commonSubsequence(a: readonly string[], b: readonly string[]): number {
  if (a.length * b.length > MAX_LCS_CELLS) {
    const sizes = `${plural(a.length, 'token')} against ${plural(b.length, 'token')}`;
    throw new EddError('ROUGE_TOO_LONG', `ROUGE-L cannot compare ${sizes} in reasonable time.`, {
      hint: 'Use rouge1 or rouge2, which have no limit.',
      incomplete: true,
    });
  }
  let distinct = 0;
  const idOf = memoize<string, number>(() => distinct++);
  const [columns, rows] = [Int32Array.from(a, idOf), Int32Array.from(b, idOf)];
  const masks = new Int32Array(distinct);
  const carries = new Uint8Array(rows.length);
  let length = 0;
  for (let start = 0; start < columns.length; start += LANE_BITS) {
    const lane = columns.subarray(start, start + LANE_BITS);
    for (const [bit, id] of lane.entries()) masks[id] = (masks[id] as number) | (1 << bit);
    let open = LANE;
    for (let row = 0; row < rows.length; row++) {
      const mask = masks[rows[row] as number] as number;
      const sum = open + (open & mask) + (carries[row] as number);
      carries[row] = sum >> LANE_BITS;
      open = (sum | (open & ~mask)) & LANE;
    }
    for (let taken = ~open & LANE; taken; taken &= taken - 1) length++;
    for (const id of lane) masks[id] = 0;
  }
  return length;
}

function scoreOf(shared: number, candidate: number, reference: number): RougeScore {
  if (shared === 0) return { precision: 0, recall: 0, f1: 0 };
  const [precision, recall] = [shared / candidate, shared / reference];
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}

function overlap(candidate: string[], reference: string[]): RougeScore {
  return scoreOf(
    candidate.length - unmatched(candidate, reference).length,
    candidate.length,
    reference.length,
  );
}

const VARIANTS: Record<RougeVariant, (candidate: string[], reference: string[]) => RougeScore> = {
  rouge1: overlap,
  rouge2: (candidate, reference) => overlap(bigrams(candidate), bigrams(reference)),
  rougeL: (candidate, reference) =>
    scoreOf(commonSubsequence(candidate, reference), candidate.length, reference.length),
};

/**
 * Scores the word overlap of a text with a reference, in any script, exactly as Google ADK does.
 * Overlap cannot see meaning: a sentence and its negation score high.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { rouge } from 'edd-agent-tools';
 *
 * assert.equal(rouge('The cats are running', 'the cat runs').recall, 1);
 * assert.equal(rouge('今日は晴れ', '今日は雨', { variant: 'rouge2' }).precision, 0.5);
 * ```
 */
export function rouge(candidate: string, reference: string, options: RougeOptions = {}): RougeScore {
  const { variant = 'rouge1', tokenizer = tokenize } = options;
  if (!Object.hasOwn(VARIANTS, variant)) {
    throw new EddError('UNKNOWN_ROUGE_VARIANT', `There is no ROUGE variant "${variant}".`, {
      hint: didYouMean(variant, Object.keys(VARIANTS)),
    });
  }
  return VARIANTS[variant](tokenizer(candidate), tokenizer(reference));
}

/** The words that only the reference has, and those that only the candidate has, unstemmed. */
export function differingWords(candidate: string, reference: string): { missing: string[]; extra: string[] } {
  const [said, wanted] = [words(candidate), words(reference)];
  const stemOnce = memoize(stem);
  const [saidStems, wantedStems] = [said.map(stemOnce), wanted.map(stemOnce)];
  return {
    missing: unmatched(wantedStems, saidStems).map((position) => wanted[position] as string),
    extra: unmatched(saidStems, wantedStems).map((position) => said[position] as string),
  };
}
