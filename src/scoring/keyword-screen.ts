// Word overlap is too weak to route a query, so nothing here is a verdict: it points at what to look at.
import { scriptOf } from './script.ts';
import { isCharacterToken, stem, tokenize, words } from './tokenize.ts';

interface Described {
  name: string;
  description: string;
}

/** A rival must match this many times better than the owner before it is worth a hint. */
const RIVAL_MARGIN = 2;
const MIN_SHARED_TERMS = 2;
/** The share of a negative query's terms in a description at which the two seem to contradict. */
const CONTRADICTION = 0.8;
const NEAR_DUPLICATE = 0.8;

const STOP_WORDS = new Set(
  tokenize(`a about all an and any are as at be but by can could do does for from get give has have help how i if
    in into is it its just like me my need no not of on or our please s should skill so some t than that the their
    them then there these they this to up us use user want was we what when where which who why will with would
    you your`),
);
const HIRAGANA = /\p{sc=Hiragana}/u;

/**
 * What carries a text's meaning: stems, each with the word that it stands for. Where a token is one
 * character, it is pairs of them, less those with hiragana, which mostly spells grammar.
 */
function termsOf(text: string): Map<string, string> {
  const terms = new Map<string, string>();
  let previous = '';
  for (const word of words(text)) {
    const isCharacter = isCharacterToken(word);
    if (!isCharacter) terms.set(stem(word), word);
    else if (previous && !HIRAGANA.test(previous + word)) terms.set(previous + word, previous + word);
    previous = isCharacter ? word : '';
  }
  for (const term of terms.keys()) if (STOP_WORDS.has(term)) terms.delete(term);
  return terms;
}

/** Notes that text number `index` has `terms`. */
function post(postings: Map<string, number[]>, terms: Iterable<string>, index: number): void {
  for (const term of terms) {
    const holders = postings.get(term);
    if (holders) holders.push(index);
    else postings.set(term, [index]);
  }
}

/** For each of `count` texts, the weight of the `terms` that it has. */
function overlaps(
  postings: Map<string, number[]>,
  terms: Iterable<string>,
  count: number,
  weigh: (holders: number) => number,
): Float64Array {
  const sums = new Float64Array(count);
  for (const term of terms) {
    const holders = postings.get(term) ?? [];
    const weight = weigh(holders.length);
    for (const index of holders) sums[index] = (sums[index] as number) + weight;
  }
  return sums;
}

function indexOfLargest(values: Float64Array): number {
  let best = 0;
  for (let index = 1; index < values.length; index++) {
    if ((values[index] as number) > (values[best] as number)) best = index;
  }
  return best;
}

/** Makes a function that says what looks wrong with a trigger query, if anything does. */
export function keywordScreen(
  catalogue: readonly Described[],
): (query: string, skill: string, shouldTrigger: boolean) => string | undefined {
  const skills = catalogue.map((entry) => ({
    ...entry,
    terms: termsOf(`${entry.name} ${entry.description}`),
  }));
  const positions = new Map(skills.map(({ name }, index) => [name, index]));
  const postings = new Map<string, number[]>();
  for (const [index, { terms }] of skills.entries()) post(postings, terms.keys(), index);
  const rarity = (holders: number): number => Math.log(1 + skills.length / holders);

  return (query, skill, shouldTrigger) => {
    const position = positions.get(skill) ?? -1;
    const owner = skills[position];
    const terms = termsOf(query);
    if (!owner || terms.size === 0) return undefined;
    const sharedWith = (other: typeof owner): string[] =>
      [...terms].filter(([term]) => other.terms.has(term)).map(([, word]) => word);
    const scores = overlaps(postings, terms.keys(), skills.length, rarity);
    const best = indexOfLargest(scores);
    const own = sharedWith(owner);

    if (!shouldTrigger) {
      const contradicts = best === position && own.length >= Math.max(3, terms.size * CONTRADICTION);
      return contradicts ? `Should not trigger, yet the description has its words: ${list(own)}.` : undefined;
    }
    const rival = skills[best] as typeof owner;
    const taken = sharedWith(rival);
    const isOutmatched = (scores[best] as number) > (scores[position] as number) * RIVAL_MARGIN;
    if (isOutmatched && taken.length >= MIN_SHARED_TERMS) {
      return `May collide with ${rival.name}, whose description has more of its words: ${list(taken)}.`;
    }
    // Texts in two scripts are not expected to share words.
    const isStranger = own.length === 0 && scriptOf(query) === scriptOf(owner.description);
    return isStranger ? 'Shares no word with the description.' : undefined;
  };
}

function list(shared: string[]): string {
  return shared.slice(0, 6).join(', ');
}

/**
 * Pairs of skills whose descriptions have nearly the same words. Each `b` is paired with the nearest `a`
 * before it, so that n copies give n - 1 pairs.
 */
export function nearDuplicates(
  catalogue: readonly Described[],
): { a: string; b: string; similarity: number }[] {
  const postings = new Map<string, number[]>();
  const sizes: number[] = [];
  return catalogue.flatMap(({ name, description }, index) => {
    const terms = [...termsOf(description).keys()];
    const dice = overlaps(postings, terms, index, () => 2);
    for (let other = 0; other < index; other++) {
      dice[other] = (dice[other] as number) / (terms.length + (sizes[other] as number) || 1);
    }
    post(postings, terms, index);
    sizes.push(terms.length);
    const nearest = indexOfLargest(dice);
    const similarity = dice[nearest] ?? 0;
    return similarity < NEAR_DUPLICATE
      ? []
      : [{ a: (catalogue[nearest] as Described).name, b: name, similarity }];
  });
}
