const FENCE = /^[\s>]*(?:[-*+] +|\d+\. +)?(`{3,}(?!.*`)|~{3,})(.*)/;
const NOT_PROSE = /\\[\\`[\]<]|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g;

/** The lines of a SKILL.md, with its frontmatter, code and comments blanked. */
export function proseLines(text: string): string[] {
  let fence: string | undefined;
  const blank = (part: string): string => part.replace(/.+/g, '');
  const lines = text
    .replace(/^\s*---[\s\S]*?\n---/, blank)
    .split('\n')
    .map((line) => {
      const [, marks, info] = FENCE.exec(line) ?? [];
      if (!fence && !marks) return line.replace(NOT_PROSE, ' ');
      if (!fence) fence = marks;
      else if (marks?.startsWith(fence) && !info?.trim()) fence = undefined;
      return '';
    });
  return lines
    .join('\n')
    .replace(/<!--[\s\S]*?(-->|$)/g, blank)
    .split('\n');
}
