// Compares edd's ROUGE with the real google-adk, rouge-score and tokenizers, to the last bit.
// Usage: tsx scripts/differential/rouge.ts <python> [word list, one a line]
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { readText } from '../../src/core/files.ts';
import { packagePath } from '../../src/core/package.ts';
import { pretrainedTokenizer } from '../../src/scoring/pretrained-tokenizer.ts';
import { rouge } from '../../src/scoring/rouge.ts';
import { type Tokenizer, tokenize } from '../../src/scoring/tokenize.ts';
import { compare } from './compare.ts';
import { relatedTexts, SENTENCES, sample } from './texts.ts';

const TOKENIZER = 'google-bert/bert-base-multilingual-cased';
const SUFFIXES =
  's ss ies ied eed ed ing y e ll at bl iz ational tional enci anci izer bli alli entli eli ousli ization ator alism iveness fulness aliti iviti biliti fulli logi icate ative alize ical ful ness ance er ible ant ement ion ou ous ly';

const [python, wordList] = process.argv.slice(2);
if (!python) throw new Error('Usage: tsx scripts/differential/rouge.ts <python> [word list]');

const coinage = fc
  .tuple(
    fc.stringMatching(/^[aeioybcdlstwxz1]{0,6}$/),
    fc.array(fc.constantFrom(...SUFFIXES.split(' ')), { maxLength: 3 }),
  )
  .map(([root, suffixes]) => root + suffixes.join(''));
const words = [
  ...new Set([...(wordList ? readText(wordList).split('\n') : []), ...sample(coinage, 200_000)]),
];

/** Every assigned character: alone, within a Latin word, and after Thai and Han. */
const characters = Array.from({ length: 0x110000 }, (_, code) => String.fromCodePoint(code))
  .filter((character) => !/[\p{Cn}\p{Co}\p{Cs}]/u.test(character))
  .map((c) => `${c} a${c}b ก${c}b 日${c}`);

const everything = SENTENCES.join(' ');
const pairs = [
  ...SENTENCES.flatMap((candidate) => SENTENCES.map((reference): [string, string] => [candidate, reference])),
  ...SENTENCES.flatMap((sentence) => sample(relatedTexts([...sentence], ''), 200)),
  ...sample(relatedTexts(everything.split(' '), ' '), 3000),
  ...sample(relatedTexts([...everything], ''), 3000),
];

const theirs = JSON.parse(
  execFileSync(python, ['-X', 'utf8', packagePath('scripts', 'differential', 'rouge.py')], {
    input: JSON.stringify({ words, characters, pairs, tokenizer: TOKENIZER }),
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  }),
);

function scores([candidate, reference]: [string, string], tokenizer?: Tokenizer): number[][] {
  return (['rouge1', 'rouge2', 'rougeL'] as const).map((variant) =>
    Object.values(rouge(candidate, reference, { variant, tokenizer })),
  );
}

function compareOn<T>(what: string, inputs: T[], ours: (input: T) => unknown, answers: unknown[]): void {
  const rows = inputs.map((input, index) => ({ input, ours: ours(input), theirs: answers[index] }));
  compare(
    what,
    rows.filter((row) => row.theirs !== null),
  );
}

const pretrained = await pretrainedTokenizer(TOKENIZER);
console.log(theirs.versions, `against Node ${process.versions.node}, Unicode ${process.versions.unicode}`);
compareOn('Stems', words, tokenize, theirs.stems);
compareOn('Characters', characters, tokenize, theirs.characters);
compareOn("ADK's response_match_score", pairs, (pair) => scores(pair)[0], theirs.metric);
compareOn('ROUGE-1, -2 and -L', pairs, scores, theirs.variants);
compareOn(`The same with ${TOKENIZER}`, pairs, (pair) => scores(pair, pretrained), theirs.pretrained);
