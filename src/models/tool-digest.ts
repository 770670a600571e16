import { hash } from '../core/hash.ts';
import type { ToolDeclaration } from './model.ts';

interface Digest {
  hash: string;
  bytes: number;
}

const digests = new WeakMap<ToolDeclaration, Digest>();

/** A catalogue is most of a request's bytes and the same in thousands of requests, so it is read once. */
export function digestOf(tool: ToolDeclaration): Digest {
  let digest = digests.get(tool);
  if (!digest) {
    const json = JSON.stringify({
      name: tool.name,
      description: tool.description,
      parameters: tool.parameters,
    });
    digest = { hash: hash(json), bytes: Buffer.byteLength(json) };
    digests.set(tool, digest);
  }
  return digest;
}
