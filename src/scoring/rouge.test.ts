import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differingWords, rouge } from './rouge.ts';
import { tokenize } from './tokenize.ts';

test.each([
  ['Dying skies, news: generalizations & hopping ties!', 'die sky news gener hop tie'],
  ['relational geology agreed filing radically controlling', 'relat geolog agre file radic control'],
  ['was cafés snake_case Ｆｕｌｌ２', 'was cafés snake case full2'],
  ['東京でAPIｷｰを', '東 京 で api キ ー を'],
  ['서울 날씨', '서 울 날 씨'],
  ['น้ำดื่มAPI', 'น้ํ า ดื่ ม api'],
  ['नमस्ते दुनिया 👋', 'नमस्ते दुनिया'],
])('tokenizes %s as ADK does', (text, tokens) => {
  expect(tokenize(text)).toEqual(tokens.split(' '));
});

test('counts are clipped, and only ROUGE-2 and -L see order', () => {
  expect(rouge('a a a b', 'a b')).toEqual({ precision: 0.5, recall: 1, f1: 2 / 3 });
  const scores = ['rouge1', 'rouge2', 'rougeL'].map(
    (variant) => rouge('d e a b c', 'a b c d e', { variant }).recall,
  );
  expect(scores).toEqual([1, 0.75, 0.6]);
});

test('a text with no tokens scores 0, never NaN', () => {
  for (const variant of ['rouge1', 'rouge2', 'rougeL']) expect(rouge('', '!', { variant }).f1).toBe(0);
});

test('ROUGE-L equals the textbook table across lanes', () => {
  const letters = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), {
    minLength: 1,
    maxLength: 130,
    size: 'max',
  });
  const agrees = fc.property(letters, letters, (a, b) => {
    let row = new Array(b.length + 1).fill(0);
    for (const x of a) {
      const next = [0];
      for (const [j, y] of b.entries()) next.push(x === y ? row[j] + 1 : Math.max(row[j + 1], next[j]));
      row = next;
    }
    return rouge(a.join(' '), b.join(' '), { variant: 'rougeL' }).recall === row.at(-1) / b.length;
  });
  fc.assert(agrees, { seed: 1 });
});

test('refuses an unknown variant, and a ROUGE-L that would take minutes', () => {
  expect(() => rouge('a', 'a', { variant: 'rougel' })).toThrow(
    expect.objectContaining({ hint: 'Did you mean "rougeL"?' }),
  );
  const long = '日'.repeat(250_001);
  expect(() => rouge(long, long, { variant: 'rougeL' })).toThrow(
    expect.objectContaining({ code: 'ROUGE_TOO_LONG' }),
  );
});

test('differing words are shown as they were written', () => {
  expect(differingWords('Bookings were cancelled', 'The booking was not cancelled')).toEqual({
    missing: ['the', 'was', 'not'],
    extra: ['were'],
  });
});
