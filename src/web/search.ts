export const fold = (text: string): string => text.normalize('NFKC').toLowerCase();

export function wordsOf(query = ''): string[] {
  return fold(query).split(/\s+/).filter(Boolean);
}

/** Every word of the query must occur, in any letter case or width. */
export function matcher(query?: string): (text: string) => boolean {
  const words = wordsOf(query);
  return (text) => words.every((word) => fold(text).includes(word));
}
