import { isDeepStrictEqual } from 'node:util';

const SHOWN = 5;

/** Prints how many inputs got exactly the same answer from both sides, and fails the script unless all did. */
export function compare(what: string, rows: { input: unknown; ours: unknown; theirs: unknown }[]): void {
  const differing = rows.filter(({ ours, theirs }) => !isDeepStrictEqual(ours, theirs));
  console.log(`${what}: ${rows.length - differing.length} of ${rows.length} equal`);
  for (const row of differing.slice(0, SHOWN)) console.log(`  ${JSON.stringify(row)}`);
  if (differing.length > 0 || rows.length === 0) process.exitCode = 1;
}
