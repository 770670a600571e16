import type { Listing } from './catalogue.ts';

/** A client shows at most this much of one description, however much room there is. */
const MAX_DESCRIPTION = 1536;

type Listed = Pick<Listing, 'name' | 'description'>;

/** The characters that a client's listing of these skills takes. */
export function listingLength(catalogue: readonly Listed[]): number {
  return catalogue.reduce(
    (sum, { name, description }) => sum + name.length + Math.min(description.length, MAX_DESCRIPTION),
    0,
  );
}

/** Cuts a catalogue as a client does: every name stays, and the longest descriptions lose their ends first. */
export function cutToBudget<T extends Listed>(catalogue: readonly T[], budget: number): T[] {
  let room = budget - catalogue.reduce((sum, { name }) => sum + name.length, 0);
  let limit = MAX_DESCRIPTION;
  const lengths = catalogue
    .map(({ description }) => Math.min(description.length, limit))
    .sort((a, b) => a - b);
  for (const [index, length] of lengths.entries()) {
    const share = Math.floor(room / (lengths.length - index));
    if (length > share) {
      limit = Math.max(0, share);
      break;
    }
    room -= length;
  }
  return catalogue.map((listing) => ({
    ...listing,
    description: listing.description.slice(0, limit).replace(/[\uD800-\uDBFF]$/, ''),
  }));
}
