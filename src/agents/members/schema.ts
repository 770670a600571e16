// An agent's TOML file, as it is written: in snake_case.
import * as z from 'zod';

const text = z.string().refine((value) => value.trim() !== '', 'must not be empty');
const count = z.int().positive();
/** A day, which is also far below what overflows a timer. */
const seconds = z.number().positive().max(86_400);

export const InstructionsTable = z.strictObject({ text });
const Instructions = z.union([text.transform((value) => ({ text: value })), InstructionsTable]);

export const PluginTable = z.strictObject({ path: text, agent_class: text });

export const WebSearchTable = z.strictObject({
  max_results: count.max(50).default(10),
  timeout: count.max(120).default(30),
  max_uses: count.optional(),
  include_raw_content: z.boolean().optional(),
});

export const CodeExecutionTable = z.strictObject({
  provider_controlled: z.literal(true).default(true),
  expected_min_timeout_seconds: count.default(300),
  expected_available_modules: z.array(z.string()).default([]),
  expected_network_access: z.literal(false).default(false),
});

export const ToolSettingsTable = z.strictObject({
  web_search: WebSearchTable.optional(),
  code_execution: CodeExecutionTable.optional(),
});

export const AgentTable = z.strictObject({
  name: text,
  type: text.optional(),
  model: text.optional(),
  temperature: z.number().min(0).max(1).optional(),
  max_tokens: count.max(8192).default(2048),
  top_p: z.number().min(0).max(1).optional(),
  seed: z.int().optional(),
  stop_sequences: z.array(z.string()).optional(),
  instructions: Instructions.optional(),
  system_instruction: Instructions.optional(),
  description: z.string().optional(),
  tool_description: z.string().optional(),
  timeout_seconds: seconds.optional(),
  max_retries: z.int().min(0).max(10).default(3),
  tool_settings: ToolSettingsTable.optional(),
  plugin: PluginTable.optional(),
  metadata: z.record(z.string(), z.json()).default({}),
  skills: z.array(text).default([]),
  min_tier: count.max(3).default(1),
});

const LimitKeys = {
  run_timeout_s: seconds.default(300),
  concurrency: count.max(1000).default(8),
  max_backlog: count.max(10_000_000).default(10_000),
  daily_cost_usd: z.number().positive().default(10),
};

const TriggerTable = z.strictObject({
  kind: z.literal('mqtt').default('mqtt'),
  topic: text,
  qos: z.literal([0, 1, 2]).default(1),
  connector: text,
});

const ToolTable = z.strictObject({
  name: text,
  connector: text.optional(),
  allowed_topics: z.array(text).min(1).max(1000).optional(),
  max_rows: count.max(10_000).optional(),
  allow_writes: z.boolean().optional(),
  timeout_s: seconds.optional(),
});

export const AgentFile = z.strictObject({
  version: z.literal(1).optional(),
  agent: AgentTable.extend(LimitKeys),
  trigger: TriggerTable.optional(),
  tools: z.array(ToolTable).default([]),
});
