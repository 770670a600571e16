import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { guardLoops } from './loop-guards.ts';
import { LOOP_GUARD } from './protocol.ts';

test('each pass of every kind of loop calls the guard, and the code means what it did', () => {
  const code = `let text = "😀 for (;;) {}";
    outer: for (const a of [1, 2]) for (const b in [0, 0]) if (b > 0) continue outer; else text += a;
    do text += "d"; while (false);
    for (let i = 0; i < 2; i++);
    while (text.length < 19) { const text2 = "w"; text += text2; }
    text`;
  let passes = 0;
  const guarded = guardLoops(code);
  expect(runInNewContext(guarded, { [LOOP_GUARD]: () => passes++ })).toBe(runInNewContext(code));
  expect([passes, guarded.split('\n').length]).toEqual([6 + 1 + 2 + 2, 6]);
});
