import { createHash } from 'node:crypto';
import * as z from 'zod';
import { type Args, type Dialect, ensure, type HttpFault, message, objectsIn } from './types.ts';

const text = z.string();
const object = z.record(text, z.unknown());
const Text = z.strictObject({
  type: z.literal('text'),
  text: text.regex(/\S/),
  citations: z.unknown().optional(),
});
const Block = z.discriminatedUnion('type', [
  Text,
  z.strictObject({ type: z.enum(['image', 'document']), source: object }),
  z.strictObject({ type: z.literal('thinking'), thinking: text, signature: text }),
  z.strictObject({
    type: z.enum(['tool_use', 'server_tool_use']),
    id: text.regex(/^[\w-]+$/),
    name: text,
    input: object,
  }),
  z.strictObject({
    type: z.literal('tool_result'),
    tool_use_id: text,
    content: text,
    is_error: z.boolean().optional(),
  }),
  z.strictObject({ type: z.literal('web_search_tool_result'), tool_use_id: text, content: z.array(object) }),
]);
const Blocks = z.preprocess(
  (value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value),
  z.array(Block).min(1),
);
const Tool = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('custom').optional(),
    name: text.regex(/^[\w-]{1,128}$/),
    description: text.optional(),
    input_schema: z.looseObject({
      type: z.literal('object'),
      properties: z.record(text.regex(/^[\w.-]{1,64}$/), object).optional(),
    }),
  }),
  z.strictObject({
    type: z.enum(['web_search_20250305', 'web_search_20260209', 'web_search_20260318']),
    name: z.literal('web_search'),
    max_uses: z.int().positive().optional(),
  }),
  z.strictObject({
    type: z.enum(['code_execution_20250825', 'code_execution_20260120', 'code_execution_20260521']),
    name: z.literal('code_execution'),
  }),
]);
const Body = z.strictObject({
  model: text,
  max_tokens: z.int().positive(),
  messages: z.array(z.strictObject({ role: z.enum(['user', 'assistant']), content: Blocks })).min(1),
  system: Blocks.optional(),
  tools: z.array(Tool).default([]),
  output_config: z
    .strictObject({ format: z.strictObject({ type: z.literal('json_schema'), schema: object }) })
    .optional(),
});

type Blocks = z.output<typeof Blocks>;
const textOf = (blocks: Blocks = []) =>
  blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
const callsOf = (blocks: Blocks = []) => blocks.flatMap((block) => (block.type === 'tool_use' ? block : []));

/** A thought's signature covers all that came before its message. */
function signatureOf(body: unknown, at?: number): string {
  const { system, tools, messages } = body as { system?: unknown; tools?: unknown; messages: unknown[] };
  return createHash('sha256')
    .update(JSON.stringify([system, tools, messages.slice(0, at)]))
    .digest('base64');
}

function checkOutputSchema(schema: unknown): void {
  ensure(
    !/"(minimum|maximum|maxLength|oneOf)":|"additionalProperties":[{t]/.test(JSON.stringify(schema)),
    'The output schema is not supported.',
  );
  const parts = objectsIn(schema);
  const optional = parts.flatMap(({ properties = {}, required = [] }) =>
    Object.keys(properties as Args).filter((key) => !(required as string[]).includes(key)),
  );
  ensure(optional.length <= 24, 'Too many optional parameters.');
  ensure(
    parts.filter(({ anyOf, type }) => anyOf || Array.isArray(type)).length <= 16,
    'Too many union types.',
  );
}

const ERRORS: Record<HttpFault, [number, string]> = {
  bad_request: [400, 'invalid_request_error'],
  bad_key: [401, 'authentication_error'],
  unknown_model: [404, 'not_found_error'],
  rate_limit: [429, 'rate_limit_error'],
  daily_quota: [402, 'billing_error'],
  server_error: [500, 'api_error'],
  overloaded: [529, 'overloaded_error'],
};
const STOP: Record<string, string> = {
  blocked_prompt: 'refusal',
  safety: 'refusal',
  max_tokens: 'max_tokens',
  malformed_call: 'tool_use',
  unknown_finish: 'a_new_reason',
};

export const anthropic: Dialect = {
  knownModel: /^claude-.*(opus|sonnet|haiku|fable|mythos)\b/,
  route: (path, body) =>
    path === '/v1/messages' ? { provider: 'anthropic', model: String(body.model) } : undefined,

  read(body) {
    const { messages, system, tools, max_tokens, output_config } = Body.parse(body);
    const responseSchema = output_config?.format.schema;
    checkOutputSchema(responseSchema);
    const ids = messages.flatMap(({ content }) => callsOf(content).map(({ id }) => id));
    ensure(new Set(ids).size === ids.length, 'tool_use ids must be unique.');
    ensure(
      callsOf(messages.at(-1)?.content).length === 0,
      'tool_use ids were found without tool_result blocks.',
    );
    return {
      system: textOf(system),
      messages: messages.map(({ role, content }, at) => {
        ensure(
          content.every((block) => block.type !== 'thinking' || block.signature === signatureOf(body, at)),
          'The thinking block is bound to a different conversation.',
        );
        const asked = callsOf(messages[at - 1]?.content);
        const results = content.flatMap((block) => {
          if (block.type !== 'tool_result') return [];
          const call = asked.find(({ id }) => id === block.tool_use_id);
          ensure(call, `Unexpected tool_use_id in tool_result: ${block.tool_use_id}.`);
          return { name: call.name, text: block.content, ok: !block.is_error };
        });
        ensure(results.length === asked.length, 'tool_use ids were found without tool_result blocks.');
        const calls = callsOf(content).map(({ name, input }) => ({ name, args: input }));
        return message(results.length > 0 ? 'tool' : role, { text: textOf(content), calls, results });
      }),
      tools: tools.flatMap((tool) =>
        'input_schema' in tool
          ? { name: tool.name, description: tool.description ?? '', parameters: tool.input_schema }
          : [],
      ),
      providerTools: tools.flatMap((tool) => ('input_schema' in tool ? [] : tool.name)),
      responseSchema,
      maxTokens: max_tokens,
    };
  },

  write(
    { text, calls, thought, sources, pause, usage, modelVersion, fault = '' },
    { messages, text: query, body, index },
  ) {
    const content: Args[] = [];
    if (thought) content.push({ type: 'thinking', thinking: thought, signature: signatureOf(body) });
    if (sources) {
      const id = `srvtoolu_${messages.length}`;
      const results = sources.map((page) => ({
        type: 'web_search_result',
        ...page,
        encrypted_content: 'cGFnZQ==',
      }));
      content.push(
        { type: 'server_tool_use', id, name: 'web_search', input: { query } },
        { type: 'web_search_tool_result', tool_use_id: id, content: results },
      );
    }
    if (text) content.push({ type: 'text', text });
    content.push(
      ...calls.map(({ name, args = {} }, at) => ({
        type: 'tool_use',
        id: `toolu_${index}_${at}`,
        name,
        input: args,
      })),
    );
    return {
      id: 'msg_local',
      type: 'message',
      role: 'assistant',
      model: modelVersion,
      content: fault === 'empty' || fault === 'malformed_call' ? [] : content,
      stop_reason: STOP[fault] ?? (pause ? 'pause_turn' : calls.length > 0 ? 'tool_use' : 'end_turn'),
      usage: {
        input_tokens: usage.input,
        output_tokens: usage.output,
        server_tool_use: sources && { web_search_requests: 1 },
      },
    };
  },

  error(fault, message, retryAfter) {
    const [status, type] = ERRORS[fault];
    const headers = fault === 'rate_limit' ? { 'retry-after': String(retryAfter) } : undefined;
    return { status, headers, body: { type: 'error', error: { type, message } } };
  },
};
