import { expect, test } from 'vitest';
import { keywordScreen, nearDuplicates } from './keyword-screen.ts';

const catalogue = [
  { name: 'slugify', description: 'Turns a title into a URL slug. Use when the user needs a permalink.' },
  { name: 'invoices', description: 'Extracts totals and tax amounts from PDF invoices.' },
  { name: 'wareki', description: '西暦と和暦の日付を変換します。' },
];
const screen = keywordScreen(catalogue);

test.each([
  ['I need URLs for these titles', 'slugify', true, undefined],
  ['What is the title of that film?', 'slugify', false, undefined],
  ['この日付を和暦にして', 'wareki', true, undefined],
  ['記事のアドレスを作って', 'slugify', true, undefined],
  ['anything', 'unlisted', true, undefined],
  ['I need a web address for my post', 'slugify', true, 'Shares no word with the description.'],
  ['令和六年はいつですか', 'wareki', true, 'Shares no word with the description.'],
  [
    'Name the PDF invoice by its total',
    'slugify',
    true,
    expect.stringMatching(/invoices.*pdf, invoice, total/),
  ],
  ['Turn the title into a slug', 'slugify', false, expect.stringContaining('Should not trigger')],
])('%s for %s (%s)', (query, skill, shouldTrigger, hint) => {
  expect(screen(query, skill, shouldTrigger)).toEqual(hint);
});

test('near duplicates are found, and n copies make n - 1 pairs', () => {
  const reworded = {
    name: 'bills',
    description: 'Extract the total and tax amount from a scanned PDF invoice',
  };
  expect(nearDuplicates([...catalogue, reworded])).toEqual([
    { a: 'invoices', b: 'bills', similarity: 12 / 13 },
  ]);
  expect(nearDuplicates(Array.from({ length: 50 }, (_, n) => ({ ...reworded, name: `s${n}` })))).toHaveLength(
    49,
  );
  expect(nearDuplicates(['a', 'b'].map((name) => ({ name, description: '' })))).toEqual([]);
});
