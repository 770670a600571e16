import * as z from 'zod';
import type { Listing } from '../../agents/catalogue.ts';
import { ask, type Writer } from '../ask.ts';
import { Description } from '../description.ts';
import type { Neighbour } from '../neighbours.ts';
import { type Answers, type Bench, describedAs } from './bench.ts';
import { contrast, direction, lost } from './contrast.ts';
import { isPositive, type Query } from './queries.ts';

const MAX_SHOWN = 15;
const Reply = z.strictObject({ description: Description });

export interface Round {
  description: string;
  outcome: 'kept' | 'no_better' | 'takes_queries';
}

/** The queries for the report are not here, so the search cannot be shaped by them. */
export interface Search {
  writer: Writer;
  bench: Bench;
  listing: Listing;
  catalogue: readonly Listing[];
  neighbours: Pick<Neighbour, 'name' | 'description'>[];
  learn: Query[];
  select: Query[];
  /** Under the description as it is. */
  baseline: Answers;
  /** Phrases of it that take a neighbour's query in `learn`. */
  blamed: string[];
  onRound?(round: Round): void;
}

type Candidate = { description: string; answers: Answers };

async function judge(search: Search, best: Candidate, description: string): Promise<Round & Candidate> {
  const { bench, listing, learn, select, baseline } = search;
  const catalogue = describedAs(search.catalogue, listing.name, description);
  const answers: Answers = new Map();
  const gains: number[] = [];
  for (const split of [learn, select]) {
    for (const [query, answer] of await bench.route(split, catalogue)) answers.set(query, answer);
    if (contrast(split, baseline, answers).taken.length > 0)
      return { description, answers, outcome: 'takes_queries' };
    gains.push(direction(contrast(split, best.answers, answers)));
    if (gains.includes(-1)) break;
  }
  return { description, answers, outcome: gains.includes(1) && !gains.includes(-1) ? 'kept' : 'no_better' };
}

/**
 * Has the model rewrite the description from its failures in `learn`. A rewrite is kept if it does better on one
 * of `learn` and `select`, no worse on the other, and takes no query that a neighbour had.
 */
export async function searchDescriptions(
  search: Search,
  limit: number,
): Promise<{ best: string; rounds: Round[] }> {
  const { writer, listing, neighbours, learn, blamed } = search;
  let best: Candidate = { description: listing.description, answers: search.baseline };
  const rounds: Round[] = [];
  const rejected: { description: string; broke: string[] }[] = [];
  while (rounds.length < limit) {
    const { answers } = best;
    const shown = (status: string, positive: boolean): string[] =>
      learn
        .filter((query) => answers.get(query)?.status === status && isPositive(query) === positive)
        .slice(0, MAX_SHOWN)
        .map(({ text }) => text);
    const [missed, wronglyTaken] = [shown('failed', true), shown('failed', false)];
    if (missed.length + wronglyTaken.length === 0) break;
    const data = {
      skill: { name: listing.name, description: best.description },
      neighbours,
      missed,
      wronglyTaken,
      found: shown('passed', true),
      blamed: blamed.filter((phrase) => best.description.includes(phrase)),
      rejected,
    };
    const { description } = await ask(writer, 'description', data, Reply);
    const judged = description === best.description ? undefined : await judge(search, best, description);
    if (judged?.outcome === 'kept') best = judged;
    else {
      const broke = judged ? lost(learn, answers, judged.answers) : [];
      rejected.push({ description, broke: broke.slice(0, MAX_SHOWN).map(({ text }) => text) });
    }
    const round = { description, outcome: judged?.outcome ?? 'no_better' };
    rounds.push(round);
    search.onRound?.(round);
  }
  return { best: best.description, rounds };
}
