import * as z from 'zod';
import { checkOpenAi, openai } from './openai.ts';
import { type Args, type Dialect, ensure, message, type SeenMessage } from './types.ts';

const text = z.string();
const object = z.record(text, z.unknown());
const name = text.regex(/^[\w-]{1,64}$/);
const callId = text.max(64);
const Part = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('input_text'), text }),
  z.strictObject({ type: z.literal('input_image'), image_url: text, detail: text }),
  z.strictObject({ type: z.literal('input_file'), filename: text, file_data: text }),
]);
const Said = z.strictObject({ type: z.literal('output_text'), text, annotations: z.array(object) });
const Item = z.union([
  z.strictObject({ role: z.literal('user'), content: z.array(Part).min(1) }),
  z.strictObject({ role: z.literal('assistant'), content: text }),
  z.strictObject({
    type: z.literal('message'),
    id: text,
    status: text,
    role: z.literal('assistant'),
    content: z.array(Said),
  }),
  z.strictObject({
    type: z.literal('reasoning'),
    id: text,
    summary: z.array(object),
    encrypted_content: text,
  }),
  z.strictObject({ type: z.literal('function_call'), call_id: callId, name, arguments: text }),
  z.strictObject({ type: z.literal('function_call_output'), call_id: callId, output: text }),
]);
// Left out, `strict` is on for a tool, and `store` keeps the conversation at OpenAI.
const Tool = z.strictObject({
  type: z.literal('function'),
  name,
  description: text,
  parameters: object,
  strict: z.literal(false),
});
const Format = z.strictObject({
  type: z.literal('json_schema'),
  name,
  schema: object,
  strict: z.literal(false),
});
const Body = z.strictObject({
  model: text,
  store: z.literal(false),
  instructions: text.default(''),
  input: z.array(Item).min(1),
  tools: z.array(Tool).default([]),
  text: z.strictObject({ format: Format }).optional(),
  temperature: z.number().min(0).max(2).optional(),
  max_output_tokens: z.int().min(16).optional(),
});

function readInput(input: z.output<typeof Item>[]): SeenMessage[] {
  const seen: SeenMessage[] = [];
  const unanswered = new Map<string, string>();
  const last = (role: SeenMessage['role']) => {
    if (seen.at(-1)?.role !== role) seen.push(message(role, {}));
    return seen.at(-1) as SeenMessage;
  };
  for (const item of input) {
    if ('role' in item) {
      const parts = typeof item.content === 'string' ? [{ text: item.content }] : item.content;
      const said = parts.flatMap((part) => ('text' in part ? part.text : [])).join('\n');
      seen.push(message(item.role, { text: said }));
    } else if (item.type === 'function_call') {
      unanswered.set(item.call_id, item.name);
      last('assistant').calls.push({ name: item.name, args: JSON.parse(item.arguments) });
    } else if (item.type === 'function_call_output') {
      const called = unanswered.get(item.call_id);
      ensure(called, `No tool call found for function call output with call_id ${item.call_id}.`);
      unanswered.delete(item.call_id);
      const ok = !item.output.startsWith('{"error":');
      last('tool').results.push({ name: called, text: ok ? item.output : JSON.parse(item.output).error, ok });
    }
  }
  ensure(unanswered.size === 0, 'No tool output found for function call.');
  return seen;
}

const INCOMPLETE: Record<string, string> = {
  safety: 'content_filter',
  max_tokens: 'max_output_tokens',
  unknown_finish: 'a_new_reason',
};

export const responses: Dialect = {
  knownModel: openai.knownModel,
  error: openai.error,
  route: (path, body) =>
    path === '/v1/responses' ? { provider: 'openai', model: String(body.model) } : undefined,

  read(body) {
    const { model, instructions, input, tools, text, temperature, max_output_tokens } = Body.parse(body);
    const conversation = {
      system: instructions,
      messages: readInput(input),
      tools: tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
      providerTools: [],
      responseSchema: text?.format.schema,
      temperature,
      maxTokens: max_output_tokens,
    };
    checkOpenAi(model, conversation);
    return conversation;
  },

  write({ text, calls, thought, usage, modelVersion, fault = '' }, { messages }) {
    const output: Args[] = [];
    if (thought)
      output.push({ type: 'reasoning', id: 'rs_local', summary: [], encrypted_content: 'c2VhbGVk' });
    const part =
      fault === 'blocked_prompt'
        ? { type: 'refusal', refusal: 'I cannot help with that.' }
        : { type: 'output_text', text, annotations: [] };
    if (text)
      output.push({
        type: 'message',
        id: 'msg_local',
        status: 'completed',
        role: 'assistant',
        content: [part],
      });
    const isMalformed = fault === 'malformed_call';
    for (const [at, { name, args = {} }] of (isMalformed ? [{ name: 'broken' }] : calls).entries()) {
      const written = isMalformed ? '{"text": ' : JSON.stringify(args);
      output.push({
        type: 'function_call',
        call_id: `call_${messages.length}_${at}`,
        name,
        arguments: written,
      });
    }
    const reason = INCOMPLETE[fault];
    return {
      id: 'resp_local',
      object: 'response',
      model: modelVersion,
      status: reason ? 'incomplete' : 'completed',
      incomplete_details: reason ? { reason } : null,
      output: fault === 'empty' ? [] : output,
      usage: { input_tokens: usage.input, output_tokens: usage.output },
    };
  },
};
