import type { Node } from '@babel/types';
import { isFile, readText, writeAtomic } from '../../core/files.ts';
import { requireLazily } from '../../core/package.ts';
import { LOOP_GUARD } from './protocol.ts';

const LOOP = /^(For|ForIn|ForOf|While|DoWhile)Statement$/;
// Optional, since a function's text may be sent somewhere else to run.
const CALL = `globalThis.${LOOP_GUARD}?.();`;

/** Starts the body of every loop with a call of the guard. Lines keep their numbers. */
export function guardLoops(code: string): string {
  const { parse }: typeof import('@babel/parser') = requireLazily('@babel/parser');
  const insertions: [offset: number, text: string][] = [];
  const unvisited: unknown[] = [parse(code, { sourceType: 'module', attachComment: false }).program];
  while (unvisited.length > 0) {
    const node = unvisited.pop() as Node;
    if (LOOP.test(node.type)) {
      const { start, end } = (node as Node & { body: Node }).body;
      insertions.push([start as number, `{${CALL}`], [end as number, '}']);
    }
    for (const child of Object.values(node).flat()) if (child?.type) unvisited.push(child);
  }
  let from = 0;
  let guarded = '';
  for (const [offset, text] of insertions.sort(([a], [b]) => a - b)) {
    guarded += code.slice(from, offset) + text;
    from = offset;
  }
  return guarded + code.slice(from);
}

/** The guarded copy of a compiled module, which is named for its content and so is made once. */
export function guardedModule(module: string): string {
  const guarded = module.replace(/\.mjs$/, '.guarded.mjs');
  if (!isFile(guarded)) writeAtomic(guarded, guardLoops(readText(module)));
  return guarded;
}
