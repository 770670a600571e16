// An agent's TOML file, as the server reads and edits it.
import { isDeepStrictEqual } from 'node:util';
import { type AgentDefinition, parseAgentDefinition } from '../agents/definition.ts';
import { parseToml } from '../agents/members/toml.ts';
import { EddError } from '../core/errors.ts';
import { readText } from '../core/files.ts';

export interface AgentSource {
  definition: AgentDefinition;
  toml: string;
}

export interface AgentEdit {
  name?: string;
  description?: string;
}

const STRING = String.raw`"""(?:\\[^]|[^\\])*?"{3,5}|'''[^]*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'`;

export function parseSource(toml: string, file: string): AgentSource {
  return { toml, definition: parseAgentDefinition(toml, file) };
}

export function readSource(file: string): AgentSource {
  return parseSource(readText(file), file);
}

/** Each way to write the key in place, and then each way to add it after the name. */
function* rewrites(text: string, key: string, value: string): Generator<string> {
  // JSON's escapes are all TOML's too, and TOML also wants DEL escaped.
  const literal = JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const assignments = (name: string): RegExpExecArray[] => [
    ...text.matchAll(new RegExp(`(${name}["']?[ \\t]*=[ \\t]*)(?:${STRING})`, 'g')),
  ];
  for (const { index, 0: whole, 1: head } of assignments(key))
    yield text.slice(0, index) + head + literal + text.slice(index + whole.length);
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  for (const { index, 0: whole } of assignments('name')) {
    const end = index + whole.length;
    const endOfLine = end + text.slice(end).search(/\r?\n|$/);
    const prefix = text.slice(text.lastIndexOf('\n', index) + 1, index).replace(/^\uFEFF|["']$/g, '');
    yield `${text.slice(0, endOfLine)}${lineEnd}${prefix}${key} = ${literal}${text.slice(endOfLine)}`;
    yield `${text.slice(0, end)}, ${key} = ${literal}${text.slice(end)}`;
  }
}

function setKey(text: string, file: string, key: string, value: string): string {
  const before = parseToml(text, file).value as { agent: object };
  const wanted = { ...before, agent: { ...before.agent, [key]: value } };
  // The parser keeps no positions, so it is the judge instead: the right rewrite changes this value and no other.
  for (const rewritten of rewrites(text, key, value)) {
    try {
      if (isDeepStrictEqual(parseToml(rewritten, file).value, wanted)) return rewritten;
    } catch {
      // That match was inside a comment or a string.
    }
  }
  throw new EddError('INVALID_FILE', `The ${key} cannot be set in this file.`, {
    file,
    hint: 'Edit it by hand, and restart the agent.',
  });
}

/** Changes only those values: comments, layout and line ends stay as they are. */
export function editSource(toml: string, file: string, edit: AgentEdit): AgentSource {
  let edited = toml;
  for (const [key, value] of Object.entries(edit))
    if (value !== undefined) edited = setKey(edited, file, key, value);
  return parseSource(edited, file);
}
