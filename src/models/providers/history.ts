import type { Message, ToolCall } from '../model.ts';

function withoutId({ name, args }: ToolCall): ToolCall {
  return { name, args };
}

/**
 * A conversation as `provider` can take it, whoever wrote it. Another provider's signatures and call ids
 * mean nothing to it and may be refused, as is blank text.
 */
export function historyFor(provider: string, messages: Message[]): Message[] {
  let isOwn = false;
  return messages.flatMap((message): Message | Message[] => {
    if (message.role === 'user') {
      const parts = message.parts.filter((part) => !('text' in part) || part.text.trim());
      return parts.length > 0 ? { role: 'user', parts } : message;
    }
    if (message.role === 'tool') {
      if (isOwn) return message;
      const results = message.results.map((result) => ({ ...result, call: withoutId(result.call) }));
      return { role: 'tool', results };
    }
    const { native, calls } = message;
    const text = message.text.trim() && message.text;
    isOwn = native?.provider === provider;
    // A last message without words is a paused turn.
    if (!text && calls.length === 0 && !(isOwn && message === messages.at(-1))) return [];
    return isOwn ? message : { role: 'assistant', text, calls: calls.map(withoutId) };
  });
}

/** An id for the call at a position, which its result in the next message gets too. */
export function callId(call: ToolCall, messages: Message[], at: number, position: number): string {
  return call.id ?? `call_${messages[at]?.role === 'tool' ? at - 1 : at}_${position}`;
}
