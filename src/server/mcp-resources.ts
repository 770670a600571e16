import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import {
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  type Resource,
  ResourceNotFoundError,
} from '@modelcontextprotocol/server';
import { readBytes } from '../core/files.ts';
import { walkFiles } from '../core/walk.ts';
import type { Mounted } from '../promotion/mounted.ts';
import type { Skill } from '../skills/skill.ts';

/** As base64 it must fit the 10 MB that the SDK's clients take in one message. */
const MAX_RESOURCE_MIB = 7;

/** Skills' files as MCP resources, at `skill://<name>/<path>`. */
export async function skillResources(
  skills: readonly Skill[],
  codeOf: Mounted['codeOf'],
): Promise<{ list: Resource[]; read(uri: string): ReadResourceResult }> {
  const files = new Map<string, string>();
  const list: Resource[] = [];
  for (const { name: skill, path: folder } of await Promise.all(skills.map(codeOf))) {
    for (const path of walkFiles(folder)) {
      const name = `${skill}/${path}`;
      const uri = `skill://${name.split('/').map(encodeURIComponent).join('/')}`;
      files.set(uri, join(folder, path));
      list.push({ uri, name });
    }
  }
  return {
    list,
    read(uri) {
      const file = files.get(uri);
      if (!file) throw new ResourceNotFoundError(uri);
      if (statSync(file).size > MAX_RESOURCE_MIB * 2 ** 20) {
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${uri} is over ${MAX_RESOURCE_MIB} MiB.`);
      }
      const bytes = readBytes(file);
      const isText = isUtf8(bytes) && !bytes.includes(0);
      return {
        contents: [isText ? { uri, text: bytes.toString() } : { uri, blob: bytes.toString('base64') }],
      };
    },
  };
}
