import { isCharacterToken, words } from './tokenize.ts';

const NAMED_AS_IN_UNICODE =
  'Latin Cyrillic Greek Arabic Hebrew Thai Lao Khmer Myanmar Devanagari Bengali Gujarati Gurmukhi Tamil Telugu Kannada Malayalam Sinhala Tibetan Georgian Armenian Ethiopic';

const SCRIPTS = Object.entries({
  ...Object.fromEntries(NAMED_AS_IN_UNICODE.split(' ').map((name) => [name, `\\p{sc=${name}}`])),
  Japanese: String.raw`[\p{sc=Hiragana}\p{sc=Katakana}]`,
  Korean: String.raw`\p{sc=Hangul}`,
  Chinese: String.raw`\p{sc=Han}`,
}).map(([name, letter]) => ({ name, letter: new RegExp(`^${letter}`, 'u') }));

/**
 * Sentences in other scripts borrow Latin terms far more often than the reverse, so a Latin word
 * counts for a third of another word, and for half of a character.
 */
function weightOf(word: string, script: string): number {
  if (script === 'Latin') return 1;
  return isCharacterToken(word) ? 2 : 3;
}

/** The writing system that a text is mainly in, or "Other". Han beside kana or Hangul belongs to them. */
export function scriptOf(text: string): string {
  const found = words(text).flatMap((word) => {
    const script = SCRIPTS.find(({ letter }) => letter.test(word))?.name;
    return script ? [{ script, weight: weightOf(word, script) }] : [];
  });
  const han = ['Japanese', 'Korean'].find((name) => found.some(({ script }) => script === name));
  const weights = new Map<string, number>();
  for (const { script, weight } of found) {
    const name = script === 'Chinese' ? (han ?? script) : script;
    weights.set(name, (weights.get(name) ?? 0) + weight);
  }
  return [...weights].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 'Other';
}
