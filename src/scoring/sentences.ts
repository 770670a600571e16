/** A full stop ends a sentence only before a space and no lower-case letter, and not after a list number. */
const BOUNDARY = /\n|(?<=[。！？])(?![。！？」』）])|(?<=[.!?।؟])(?<!^ {0,8}\d{1,3}\.) +(?![ \p{Ll}])/mu;

/** The sentences and list items of a text, less those with no letter or digit. */
export function sentences(text: string): string[] {
  return text
    .split(BOUNDARY)
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence))
    .map((sentence) => sentence.trim());
}
