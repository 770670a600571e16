import { hash } from '../../core/hash.ts';
import type { Message, ModelRequest, ToolCall } from '../model.ts';

export const GEMINI_NAME = /^[A-Za-z_][\w.:-]{0,127}$/;
export const PLAIN_NAME = /^[\w-]{1,64}$/;

/** The name itself where `allowed` permits, or else one like it that no other name gets. */
export function wireName(name: string, allowed: RegExp): string {
  if (allowed.test(name)) return name;
  const readable = name.replace(/[^\w-]+/g, '_').replace(/^(?![A-Za-z_])/, '_');
  return `${readable.slice(0, 55)}_${hash(name).slice(0, 8)}`;
}

/** Undoes `wireName`. A name that the model made up stays as it is. */
export function ownName(
  called: string,
  { tools = [] }: Pick<ModelRequest, 'tools'>,
  allowed: RegExp,
): string {
  return tools.find(({ name }) => wireName(name, allowed) === called)?.name ?? called;
}

/** An id for the call at a position, which its result in the next message gets too. */
export function callId(call: ToolCall, messages: Message[], at: number, position: number): string {
  return call.id ?? `call_${messages[at]?.role === 'tool' ? at - 1 : at}_${position}`;
}
