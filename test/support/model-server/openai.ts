import * as z from 'zod';
import {
  type Conversation,
  type Dialect,
  ensure,
  type HttpFault,
  message,
  objectsIn,
  type SeenMessage,
} from './types.ts';

const text = z.string();
const object = z.record(text, z.unknown());
const name = text.regex(/^[\w-]{1,64}$/);
const Part = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text }),
  z.strictObject({ type: z.literal('image_url'), image_url: object }),
  z.strictObject({ type: z.literal('file'), file: object }),
]);
const Content = z.union([
  text,
  z
    .array(Part)
    .transform((parts) => parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n')),
]);
const Call = z.strictObject({
  id: text.max(40),
  extra_content: object.optional(),
  type: z.literal('function'),
  function: z.strictObject({ name, arguments: text }),
});
const Message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.enum(['system', 'developer', 'user']), content: Content }),
  z.strictObject({
    role: z.literal('assistant'),
    content: Content.nullish(),
    reasoning_content: text.optional(),
    tool_calls: z.array(Call).min(1).optional(),
  }),
  z.strictObject({ role: z.literal('tool'), content: Content, tool_call_id: text }),
]);
const Tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({
    name,
    description: text.default(''),
    parameters: object.default({}),
    strict: z.boolean().optional(),
  }),
});
const Body = z
  .strictObject({
    tools: z.array(Tool).min(1),
    tool_choice: z.unknown(),
    response_format: z.strictObject({
      type: z.literal('json_schema'),
      json_schema: z.strictObject({ name, schema: object, strict: z.boolean().optional() }),
    }),
    temperature: z.number().min(0).max(2),
    max_tokens: z.int().positive(),
    max_completion_tokens: z.int().positive(),
    stream: z.literal(false),
  })
  .partial()
  .extend({ model: text, messages: z.array(Message).min(1) });

function readMessages(messages: z.output<typeof Message>[]): SeenMessage[] {
  const seen: SeenMessage[] = [];
  const unanswered = new Map<string, string>();
  for (const each of messages) {
    if (each.role === 'tool') {
      const name = unanswered.get(each.tool_call_id);
      ensure(name, "A message with role 'tool' must answer a preceding message with 'tool_calls'.");
      unanswered.delete(each.tool_call_id);
      if (seen.at(-1)?.role !== 'tool') seen.push(message('tool', {}));
      const ok = !each.content.startsWith('{"error":');
      seen.at(-1)?.results.push({ name, text: ok ? each.content : JSON.parse(each.content).error, ok });
    } else if (unanswered.size > 0) break;
    else if (each.role === 'user') seen.push(message('user', { text: each.content }));
    else if (each.role === 'assistant') {
      const calls = (each.tool_calls ?? []).map(({ id, function: call }) => {
        unanswered.set(id, call.name);
        return { name: call.name, args: JSON.parse(call.arguments) };
      });
      seen.push(message('assistant', { text: each.content ?? '', calls }));
    }
  }
  ensure(
    unanswered.size === 0,
    "A message with 'tool_calls' must be followed by a tool message for each call.",
  );
  return seen;
}

export function checkOpenAi(model: string, { tools, responseSchema, temperature = 1 }: Conversation): void {
  ensure(
    temperature === 1 || !/^(gpt-[5-9]|o\d)/.test(model),
    "'temperature' is not supported with this model.",
  );
  for (const schema of [...tools.map(({ parameters }) => parameters), responseSchema ?? { type: 'object' }]) {
    ensure(schema.type === 'object', "The schema must have type 'object'.");
    ensure(
      objectsIn(schema).every(({ type, items }) => type !== 'array' || typeof items === 'object'),
      'array schema missing items.',
    );
  }
}

/** As llama.cpp does, which compiles each schema to a grammar. */
function checkLocal({ tools, responseSchema }: Conversation): void {
  for (const { pattern, maxLength } of objectsIn([tools, responseSchema])) {
    ensure(
      typeof pattern !== 'string' || /^\^.*\$$/.test(pattern),
      "Pattern must start with '^' and end with '$'.",
    );
    ensure(typeof maxLength !== 'number' || maxLength < 2000, 'Failed to parse grammar.');
  }
}

const ERRORS: Record<HttpFault, [number, string | null]> = {
  bad_request: [400, null],
  bad_key: [401, 'invalid_api_key'],
  unknown_model: [404, 'model_not_found'],
  rate_limit: [429, 'rate_limit_exceeded'],
  daily_quota: [429, 'insufficient_quota'],
  server_error: [500, null],
  overloaded: [503, null],
};
const FINISH: Record<string, string> = {
  safety: 'content_filter',
  max_tokens: 'length',
  unknown_finish: 'a_new_reason',
};

export const openai: Dialect = {
  knownModel: /^(?!.*(unknown|missing))/,
  route: (path, body) =>
    path === '/v1/chat/completions' ? { provider: 'openai', model: String(body.model) } : undefined,

  read(body) {
    const {
      model,
      messages,
      tools = [],
      response_format,
      temperature,
      max_tokens,
      max_completion_tokens,
    } = Body.parse(body);
    ensure(!(max_tokens && /^(gpt-5|o\d)/.test(model)), "'max_tokens' is not supported with this model.");
    ensure(
      !(tools.length > 128 && /^(gpt-|o\d)/.test(model)),
      "Invalid 'tools': the array is longer than 128.",
    );
    ensure(
      !(tools.length > 0 && /^gpt-(5\.[6-9]|[6-9])/.test(model)),
      'Function tools with reasoning_effort are not supported in /v1/chat/completions.',
    );
    for (const each of messages) {
      const call = each.role === 'assistant' && each.tool_calls?.find(({ id }) => id.startsWith('thought'));
      ensure(
        !call || (call.extra_content && 'reasoning_content' in each),
        'The thoughts must be passed back.',
      );
    }
    const conversation = {
      system: messages
        .flatMap(({ role, content }) => (role === 'system' || role === 'developer' ? content : []))
        .join('\n'),
      messages: readMessages(messages),
      tools: tools.map((tool) => tool.function),
      providerTools: [],
      responseSchema: response_format?.json_schema.schema,
      temperature,
      maxTokens: max_completion_tokens ?? max_tokens,
    };
    if (/^(gpt-|o\d)/.test(model)) checkOpenAi(model, conversation);
    else checkLocal(conversation);
    return conversation;
  },

  write({ text, calls, thought, usage, modelVersion, fault = '' }, { messages }) {
    const isMalformed = fault === 'malformed_call';
    const toolCalls = (isMalformed ? [{ name: 'broken' }] : calls).map(({ name, args = {} }, at) => ({
      id: `${thought ? 'thought' : 'call'}:${messages.length}:${at}`,
      extra_content: thought && { google: { thought_signature: 'c2lnbmVk' } },
      type: 'function',
      function: { name, arguments: isMalformed ? '{"text": ' : JSON.stringify(args) },
    }));
    const message = {
      role: 'assistant',
      content: fault === 'empty' || fault === 'blocked_prompt' ? null : text || null,
      refusal: fault === 'blocked_prompt' ? 'I cannot help with that.' : null,
      reasoning_content: thought,
      tool_calls: toolCalls.length > 0 ? toolCalls : undefined,
    };
    return {
      id: 'chatcmpl-local',
      object: 'chat.completion',
      model: modelVersion,
      choices: [
        { index: 0, message, finish_reason: FINISH[fault] ?? (message.tool_calls ? 'tool_calls' : 'stop') },
      ],
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.output,
      },
    };
  },

  error(fault, message, retryAfter) {
    const [status, code] = ERRORS[fault];
    const headers = fault === 'rate_limit' ? { 'retry-after': String(retryAfter) } : undefined;
    return {
      status,
      headers,
      body: { error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', code } },
    };
  },
};
