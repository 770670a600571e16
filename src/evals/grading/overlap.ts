import { truncate } from '../../core/text.ts';
import { differingWords, rouge } from '../../scoring/rouge.ts';
import type { RougeVariant } from '../../scoring/types.ts';

const SHOWN_WORDS = 15;

function listWords(label: string, words: string[]): string {
  if (words.length === 0) return '';
  const more = words.length > SHOWN_WORDS ? ` and ${words.length - SHOWN_WORDS} more` : '';
  return `${label}: ${truncate(words.slice(0, SHOWN_WORDS).join(' '), 300)}${more}. `;
}

/** The ROUGE F1 of an output, and on demand the words that lowered it. */
export async function scoreOverlap(
  output: string,
  options: { reference: string; variant: RougeVariant; tokenizer?: string },
): Promise<{ score: number; explain(): string }> {
  const { reference, variant } = options;
  const tokenizer = options.tokenizer
    ? await (await import('../../scoring/pretrained-tokenizer.ts')).pretrainedTokenizer(options.tokenizer)
    : undefined;
  return {
    score: rouge(output, reference, { variant, tokenizer }).f1,
    explain() {
      const { missing, extra } = differingWords(output, reference);
      const listed = (listWords('Missing', missing) + listWords('Extra', extra)).trim();
      return listed || 'No word differs, but too few tokens match in form and order.';
    },
  };
}
