import type * as z from 'zod';
import type { Document, KeyPath } from '../../core/documents.ts';
import { isEddError } from '../../core/errors.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { invalidAt } from '../../core/validate.ts';
import { OFFLINE, parseModelId } from '../../models/ids.ts';
import type { AgentTable } from './schema.ts';

export interface WebSearchSettings {
  /** Sources that a result lists: 1 to 50, 10 by default. */
  maxResults: number;
  /** Seconds for a request in which the model may search: 1 to 120, 30 by default. */
  timeout: number;
  /** Searches in one request. Only Anthropic takes it. */
  maxUses?: number;
  includeRawContent?: boolean;
}

/** These only describe the provider's sandbox, which no setting changes. */
export interface CodeExecutionSettings {
  providerControlled: true;
  expectedMinTimeoutSeconds: number;
  expectedAvailableModules: string[];
  expectedNetworkAccess: false;
}

/** A member agent's validated settings, as plain data. */
export interface MemberAgentSettings {
  name: string;
  /** An `AgentType`, a registered type, or any word for a plugin. */
  type: string;
  /** When it is not set, the project's model. */
  model?: string;
  /** 0 to 1. It is sent only when it is set. */
  temperature?: number;
  /** 1 to 8192, 2048 by default. */
  maxTokens: number;
  topP?: number;
  seed?: number;
  stopSequences?: string[];
  /** Only a plugin may have none. */
  instructions?: { text: string };
  description: string;
  toolDescription?: string;
  /** For one HTTP request to the model. */
  timeoutSeconds?: number;
  maxRetries: number;
  toolSettings?: { webSearch?: WebSearchSettings; codeExecution?: CodeExecutionSettings };
  /** In settings that were read from a file, `path` is absolute. */
  plugin?: { path: string; agentClass: string };
  metadata: JsonObject;
  skills: string[];
  minTier: number;
}

/** The keys of `metadata` are the user's own, and keep their spelling. An unset value is left out. */
function respell(value: unknown, spell: (key: string) => string): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, inner]) => inner !== undefined && inner !== null)
      .map(([key, inner]) => [spell(key), key === 'metadata' ? inner : respell(inner, spell)]),
  );
}

export function snakeKeys(value: unknown): unknown {
  return respell(value, (key) => key.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
}

export function camelKeys<T>(value: object): T {
  return respell(value, (key) => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())) as T;
}

/** Applies the rules that span several keys of the `[agent]` table, which stands at `at`. */
export function toSettings(
  { system_instruction: alias, ...table }: z.output<typeof AgentTable>,
  document: Document,
  at: KeyPath,
): MemberAgentSettings {
  const { instructions = alias, type, plugin, model } = table;
  if (table.instructions && alias) {
    throw invalidAt(document, [...at, 'system_instruction'], 'is another name for instructions', {
      hint: 'Keep one of the two.',
    });
  }
  if (!plugin && !type) {
    const hint = 'Add type = "plain", "web_search" or "code_execution".';
    throw invalidAt(document, [...at, 'type'], 'is required', { hint });
  }
  if (!plugin && !instructions) {
    const hint = 'Add instructions = "<what the agent is to do>".';
    throw invalidAt(document, [...at, 'instructions'], 'is required', { hint });
  }
  try {
    if (model && model !== OFFLINE) parseModelId(model);
  } catch (error) {
    throw isEddError(error) ? invalidAt(document, [...at, 'model'], error.message, error) : error;
  }
  return camelKeys({
    ...table,
    type: type ?? 'custom',
    instructions,
    description: table.description ?? table.tool_description ?? '',
    skills: [...new Set(table.skills)],
  });
}
