import { expect, test } from 'vitest';
import { scriptOf } from './script.ts';

test.each([
  ['Make a slug of this', 'Latin'],
  ['Please make a URL slug for the title 東京 now', 'Latin'],
  ['GitHub Actions の workflow file を直して', 'Japanese'],
  ['東京都知事選挙の結果', 'Japanese'],
  ['帮我写一个 Python script', 'Chinese'],
  ['Docker image 를 만들어 줘', 'Korean'],
  ['ช่วยแก้ Dockerfile หน่อย', 'Thai'],
  ['Исправь GitHub Actions workflow быстро', 'Cyrillic'],
  ['42 👍', 'Other'],
])('%s is %s', (text, script) => {
  expect(scriptOf(text)).toBe(script);
});
