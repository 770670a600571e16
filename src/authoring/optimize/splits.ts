import { join } from 'node:path';
import * as z from 'zod';
import { groupBy } from '../../core/collections.ts';
import { readJson } from '../../core/documents.ts';
import { isFile, writeAtomic } from '../../core/files.ts';
import { hash } from '../../core/hash.ts';
import { prettyJson } from '../../core/json.ts';
import { dataDir, type Project } from '../../core/project.ts';
import { validate } from '../../core/validate.ts';
import { foldQuery } from '../../evalsets/identity.ts';
import { isPositive, type Query } from './queries.ts';

const SHARES = { learn: 0.4, select: 0.3, report: 0.3 };
export type Split = keyof typeof SHARES;
export const SPLITS = Object.keys(SHARES) as Split[];

const DealtFile = z.object({ version: z.literal(1), queries: z.record(z.string(), z.enum(SPLITS)) });

/**
 * Gives each key that `earlier` lacks to the split that is furthest below its share of the key's stratum.
 * Keys are hashes, so their order is a shuffle that no file's order affects.
 */
export function deal(strata: Iterable<string[]>, earlier: Record<string, Split>): Record<string, Split> {
  const dealt = { ...earlier };
  for (const keys of strata) {
    const sizes = { learn: 0, select: 0, report: 0 };
    for (const split of keys.flatMap((key) => earlier[key] ?? [])) sizes[split]++;
    const fullness = (split: Split): number => (sizes[split] + 0.5) / SHARES[split];
    for (const key of keys.filter((one) => !earlier[one]).sort()) {
      const split = SPLITS.reduce((least, other) => (fullness(other) < fullness(least) ? other : least));
      dealt[key] = split;
      sizes[split]++;
    }
  }
  return dealt;
}

/**
 * Splits the positives, the negatives and the neighbours' queries each in the same shares. The deal is kept
 * under `.edd/`: no rule that looks at the queries alone can keep both the shares and each query's place.
 */
export function splitQueries(
  project: Project,
  skill: string,
  queries: readonly Query[],
  seed: number,
): Record<Split, Query[]> {
  const file = join(dataDir(project, 'splits'), `${encodeURIComponent(skill)}.${seed}.json`);
  const keyOf = ({ text }: Query): string => hash(`${seed}\n${foldQuery(text)}`);
  const strata = groupBy(queries, (query) => `${isPositive(query)} ${query.owner === undefined}`);
  const dealt = deal(
    [...strata.values()].map((stratum) => stratum.map(keyOf)),
    isFile(file) ? validate(DealtFile, readJson(file)).queries : {},
  );
  writeAtomic(file, prettyJson({ version: 1, queries: dealt }));
  const members = (split: Split): Query[] => queries.filter((query) => dealt[keyOf(query)] === split);
  return { learn: members('learn'), select: members('select'), report: members('report') };
}
