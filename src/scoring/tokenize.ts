import { memoize } from '../core/collections.ts';
import { porterStem } from './porter.ts';

export type Tokenizer = (text: string) => string[];

/** Han, kana and Hangul: each character is a word. */
const CJK = String.raw`[\u4E00-\u9FFF\u3040-\u30FF\uAC00-\uD7AF]`;
/** Thai, Lao, Myanmar and Khmer: each base character is a word, with its marks. */
const UNSPACED = String.raw`[\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF]`;

const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const MARKS = String.raw`[\p{M}--${CJK}]+`;
const SPACED_LETTERS = String.raw`(?<!${UNSPACED})[[\p{L}\p{N}]--${CJK}--${UNSPACED}]+`;

// Not Intl.Segmenter: it gives other words than ADK does, varies with ICU, and is quadratic on Node 20.
const WORD = new RegExp(`[${LETTER}&&${CJK}]|${LETTER}(?:${MARKS}|${SPACED_LETTERS})*`, 'gv');
const IN_UNSPACED_SCRIPT = new RegExp(`^(?:${CJK}|${UNSPACED})`);
const STEMMABLE = /^[a-z0-9]{4,}$/;

/** The words of a text in any script, normalised and in lower case. */
export function words(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().match(WORD) ?? [];
}

export function stem(word: string): string {
  return STEMMABLE.test(word) ? porterStem(word) : word;
}

/** Whether a token is one character of a script that does not mark where its words end. */
export function isCharacterToken(token: string): boolean {
  return IN_UNSPACED_SCRIPT.test(token);
}

/** edd's one tokenizer. It gives the tokens that Google ADK gives. */
export function tokenize(text: string): string[] {
  return words(text).map(memoize(stem));
}
