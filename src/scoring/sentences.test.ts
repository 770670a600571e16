import { expect, test } from 'vitest';
import { sentences } from './sentences.ts';

test.each([
  ['It is 3.5 km, i.e. near. Shall I go? Yes!', ['It is 3.5 km, i.e. near.', 'Shall I go?', 'Yes!']],
  ['Steps:\n\n1. Pack\n2. Go\n---', ['Steps:', '1. Pack', '2. Go']],
  ['晴れです。「本当？」と聞いた。', ['晴れです。', '「本当？」と聞いた。']],
  [' … ', []],
])('splits %j', (text, expected) => {
  expect(sentences(text)).toEqual(expected);
});
