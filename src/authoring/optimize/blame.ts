// Finds the phrase of a description that takes another skill's query, by leaving out one phrase at a time.
import type { Listing } from '../../agents/catalogue.ts';
import { sentences } from '../../scoring/sentences.ts';
import { type Bench, describedAs } from './bench.ts';
import type { Suspicion } from './suspicions.ts';

export interface Theft {
  query: string;
  owner: string;
  thief: string;
  /**
   * `phrase`: without `phrase` in the thief's description, the owner gets the query. `diffuse`: no one phrase
   * does that. `unsteady`: fresh trials did not repeat it. `untested`: past the limit, or a trial got no answer.
   */
  finding: 'phrase' | 'diffuse' | 'unsteady' | 'untested';
  phrase?: string;
}

/** Each costs a few trials for every phrase of the thief's description. */
const MAX_EXAMINED = 10;
const CLAUSE_END = /[,;:] |[、，；：()（）]| [-–—] |—| (?:and|or) /;

/** A stretch of a description. */
type Span = { start: number; text: string };

function spansOf(whole: Span, parts: string[]): Span[] {
  let from = 0;
  return parts.map((text) => {
    const at = whole.text.indexOf(text, from);
    from = at + text.length;
    return { start: whole.start + at, text };
  });
}

function clauses(text: string): string[] {
  return text.split(CLAUSE_END).flatMap((clause) => (/[\p{L}\p{N}]/u.test(clause) ? clause.trim() : []));
}

async function examine(
  bench: Bench,
  { query, thief, catalogue }: Suspicion,
): Promise<Pick<Theft, 'finding' | 'phrase'>> {
  const { description } = catalogue.find(({ name }) => name === thief) as Listing;
  let unanswered = false;
  async function chosen(without?: Span, round?: string): Promise<string[]> {
    const { start, text } = without ?? { start: 0, text: '' };
    const rest = description.slice(0, start) + description.slice(start + text.length);
    const answer = (await bench.route([query], describedAs(catalogue, thief, rest), round)).get(query);
    unanswered ||= !answer;
    return answer?.selected ?? [];
  }
  const isBack = (selected: string[]): boolean =>
    selected.includes(query.owner as string) && !selected.includes(thief);
  // Among many removals one may give the query back by chance, so it has to do so twice.
  async function culprit(spans: Span[]): Promise<Span | undefined> {
    const guilty = await Promise.all(
      spans.map(async (span) => isBack(await chosen(span)) && isBack(await chosen(span, 'confirm'))),
    );
    return spans.filter((_, index) => guilty[index]).sort((a, b) => a.text.length - b.text.length)[0];
  }

  if (!(await chosen(undefined, 'confirm')).includes(thief))
    return { finding: unanswered ? 'untested' : 'unsteady' };
  const sentence = await culprit(spansOf({ start: 0, text: description }, sentences(description)));
  if (!sentence) return { finding: unanswered ? 'untested' : 'diffuse' };
  const parts = clauses(sentence.text);
  const clause = parts.length > 1 ? await culprit(spansOf(sentence, parts)) : undefined;
  return { finding: 'phrase', phrase: (clause ?? sentence).text };
}

export function blame(bench: Bench, suspected: readonly Suspicion[], limit = MAX_EXAMINED): Promise<Theft[]> {
  return Promise.all(
    suspected.map(async (suspicion, index) => ({
      query: suspicion.query.text,
      owner: suspicion.query.owner as string,
      thief: suspicion.thief,
      ...(index < limit ? await examine(bench, suspicion) : { finding: 'untested' as const }),
    })),
  );
}
