import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Json } from '../core/json.ts';
import { rememberSecret } from '../core/secrets.ts';
import { secretRemover } from './harvest-secrets.ts';

const clean = (value: Json, known?: string[]) => secretRemover(value, known)(value);

test.each([
  [
    '{"temp": 21.50, "password": "a \\"b\\" c", "id": 12345678901234567890}',
    '{"temp": 21.50, "password": "[redacted]", "id": 12345678901234567890}',
  ],
  [
    '{"apiKey":"abc","X-Auth-Token":"def","pin":1234}',
    '{"apiKey":"[redacted]","X-Auth-Token":"[redacted]","pin":"[redacted]"}',
  ],
  ['{"credentials": {"a": ["}"], "b": 1}, "n": 2}', '{"credentials": "[redacted]", "n": 2}'],
  ['{"body":"{\\"secret\\":\\"abc\\"}"}', '{"body":"{\\"secret\\":\\"[redacted]\\"}"}'],
  ['{"token": "cut off', '{"token": "[redacted]"'],
  ["{'password': 'abc'}", "{'password': '[redacted]'}"],
  ['postgres://app:p@ss@db/main', 'postgres://app:[redacted]@db/main'],
  ['{"url":"redis:\\/\\/:abc@cache"}', '{"url":"redis://:[redacted]@cache"}'],
  ['https://host/a?access_token=abc&page=2', 'https://host/a?access_token=[redacted]&page=2'],
  ['send Bearer abc123def456 along', 'send Bearer [redacted] along'],
  ['Authorization: Basic YTpi', 'Authorization: [redacted]'],
  ['Authorization: Bearer abc123def456\nHost: a', 'Authorization: [redacted]\nHost: a'],
  ["SELECT 1 WHERE password = 'abc'", "SELECT 1 WHERE password = '[redacted]'"],
  [`see AIza${'a'.repeat(35)} and eyJhbGciOiJIUzI1.eyJzdWIiOiIx.c2ln`, 'see [redacted] and [redacted]'],
  [
    '{"columns":["id","api_key"],"rows":[[1,"abc"],[2,null]]}',
    '{"columns":["id","api_key"],"rows":[[1,"[redacted]"],[2,null]]}',
  ],
  ['{"key":"temperature","temperature":3}', '{"key":"[redacted]","temperature":3}'],
])('%s', (text, expected) => {
  expect(clean(text)).toBe(expected);
  expect(clean(expected)).toBe(expected);
});

test.each([
  '{ "input_tokens": 12, "sort_key": "a", "auth": true, "token": null, "monkey": "\\u6e29" }',
  'The bearer presented a letter at http://host:8080/a@b.',
  '温度: 31°C',
])('leaves %s', (text) => expect(clean(text)).toBe(text));

test('a secret goes from every place that repeats it', () => {
  rememberSecret('from-the-shell');
  const material = [
    { password: 'sunshine' },
    '{"token":"a\\"b-123"}',
    'sunshine, a"b-123, broker1, from-the-shell',
  ];
  expect(clean(material, ['broker1'])).toEqual([
    { password: '[redacted]' },
    '{"token":"[redacted]"}',
    '[redacted], [redacted], [redacted], [redacted]',
  ]);
});

test('long secrets go whole, even when they start alike or are cut short', () => {
  const head = 'issued-by-the-same-service-';
  const material = [
    { secrets: [`${head}one`, `${head}two and more`] },
    `${head}one, ${head}two and more, ${head}…`,
  ];
  expect(clean(material)).toEqual([{ secrets: '[redacted]' }, '[redacted], [redacted], [redacted]…']);
});

test('JSON around a secret stays JSON, however often it is encoded', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), fc.nat(3), (other, secret, encodings) => {
      let text = JSON.stringify({ other, password: `${secret}marker` });
      for (let level = 0; level < encodings; level++) text = JSON.stringify({ inner: text });
      let cleaned = JSON.parse(clean(text) as string);
      for (let level = 0; level < encodings; level++) cleaned = JSON.parse(cleaned.inner);
      expect(cleaned.password).toBe('[redacted]');
    }),
    { seed: 1 },
  );
});
