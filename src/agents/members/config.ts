import type * as z from 'zod';
import type { Document } from '../../core/documents.ts';
import { readText } from '../../core/files.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { validate } from '../../core/validate.ts';
import { parseAgentFile } from './file.ts';
import {
  AgentTable,
  CodeExecutionTable,
  InstructionsTable,
  PluginTable,
  ToolSettingsTable,
  WebSearchTable,
} from './schema.ts';
import {
  type CodeExecutionSettings,
  camelKeys,
  type MemberAgentSettings,
  snakeKeys,
  toSettings,
  type WebSearchSettings,
} from './settings.ts';

interface ToolSettingsInit {
  webSearch?: Partial<WebSearchSettings>;
  codeExecution?: Partial<CodeExecutionSettings>;
}

export interface MemberAgentInit extends Partial<Omit<MemberAgentSettings, 'instructions' | 'toolSettings'>> {
  name: string;
  instructions?: string | { text: string };
  toolSettings?: ToolSettingsInit;
}

/** Settings that come from code are checked as those of a file are. */
function asDocument(init: unknown): Document {
  return { file: '', value: snakeKeys(init), lineOf: () => undefined };
}

function checked(schema: z.ZodType<object>, init: unknown): object {
  return camelKeys(validate(schema, asDocument(init)));
}

/**
 * A member agent's settings. Making one checks them, and throws an `EddError` that names a wrong key.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AgentInstructions, MemberAgentConfig } from 'edd-agent-tools';
 *
 * const instructions = new AgentInstructions({ text: 'Be brief.' });
 * const config = new MemberAgentConfig({ name: 'helper', type: 'plain', instructions });
 * assert.equal(config.maxTokens, 2048);
 * assert.throws(() => new MemberAgentConfig({ ...config, temperature: 2 }), /temperature/);
 * ```
 */
export class MemberAgentConfig implements MemberAgentSettings {
  declare name: string;
  declare type: string;
  declare model?: string;
  declare temperature?: number;
  declare maxTokens: number;
  declare topP?: number;
  declare seed?: number;
  declare stopSequences?: string[];
  declare instructions?: AgentInstructions;
  declare description: string;
  declare toolDescription?: string;
  declare timeoutSeconds?: number;
  declare maxRetries: number;
  declare toolSettings?: ToolSettings;
  declare plugin?: PluginMetadata;
  declare metadata: JsonObject;
  declare skills: string[];
  declare minTier: number;

  constructor(init: MemberAgentInit) {
    const document = asDocument(init);
    Object.assign(this, toSettings(validate(AgentTable, document), document, []));
  }

  /** The `[agent]` table of a file. Errors name the file and the line. */
  static fromToml(file: string): MemberAgentConfig {
    return new MemberAgentConfig(parseAgentFile(readText(file), file).config);
  }
}

/**
 * Reads member agents' settings from a TOML file or from an object.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { writeFileSync } from 'node:fs';
 * import { MemberAgentLoader } from 'edd-agent-tools';
 *
 * writeFileSync('helper.toml', '[agent]\nname = "helper"\ntype = "plain"\ninstructions = "Be brief."');
 * const loader = new MemberAgentLoader();
 * const fromObject = loader.loadFromDict({ name: 'helper', type: 'plain', instructions: 'Be brief.' });
 * assert.deepEqual(loader.loadFromToml('helper.toml'), fromObject);
 * ```
 */
export class MemberAgentLoader {
  loadFromToml(file: string): MemberAgentConfig {
    return MemberAgentConfig.fromToml(file);
  }

  /** Takes the `[agent]` table, bare or under `agent`, with keys in snake_case or camelCase. */
  loadFromDict(settings: object): MemberAgentConfig {
    const wrapped = isRecord(settings) && Object.keys(settings).join() === 'agent';
    return new MemberAgentConfig((wrapped ? settings.agent : settings) as MemberAgentInit);
  }
}

/**
 * An agent's system prompt.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { AgentInstructions } from 'edd-agent-tools';
 *
 * assert.throws(() => new AgentInstructions({ text: ' ' }), /must not be empty/);
 * ```
 */
export class AgentInstructions {
  declare text: string;

  constructor(init: { text: string }) {
    Object.assign(this, checked(InstructionsTable, init));
  }
}

/**
 * Names the module, and the class that it exports, which implement an agent.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { MemberAgentConfig, PluginMetadata } from 'edd-agent-tools';
 *
 * const plugin = new PluginMetadata({ path: 'agents/echo.ts', agentClass: 'Echo' });
 * assert.equal(new MemberAgentConfig({ name: 'echo', plugin }).type, 'custom');
 * ```
 */
export class PluginMetadata {
  declare path: string;
  declare agentClass: string;

  constructor(init: { path: string; agentClass: string }) {
    Object.assign(this, checked(PluginTable, init));
  }
}

/**
 * Settings of the tools that a provider runs itself.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { ToolSettings } from 'edd-agent-tools';
 *
 * assert.equal(new ToolSettings({ webSearch: { maxResults: 5 } }).webSearch?.timeout, 30);
 * ```
 */
export class ToolSettings {
  declare webSearch?: WebSearchToolConfig;
  declare codeExecution?: CodeExecutionToolConfig;

  constructor(init: ToolSettingsInit = {}) {
    Object.assign(this, checked(ToolSettingsTable, init));
  }
}

/**
 * Settings of a web search agent.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { WebSearchToolConfig } from 'edd-agent-tools';
 *
 * assert.equal(new WebSearchToolConfig().maxResults, 10);
 * assert.throws(() => new WebSearchToolConfig({ maxResults: 51 }), /max_results/);
 * ```
 */
export class WebSearchToolConfig implements WebSearchSettings {
  declare maxResults: number;
  declare timeout: number;
  declare maxUses?: number;
  declare includeRawContent?: boolean;

  constructor(init: Partial<WebSearchSettings> = {}) {
    Object.assign(this, checked(WebSearchTable, init));
  }
}

/**
 * Notes on what the provider's code sandbox is expected to offer. They change nothing.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { CodeExecutionToolConfig } from 'edd-agent-tools';
 *
 * assert.equal(new CodeExecutionToolConfig().expectedNetworkAccess, false);
 * ```
 */
export class CodeExecutionToolConfig implements CodeExecutionSettings {
  declare providerControlled: true;
  declare expectedMinTimeoutSeconds: number;
  declare expectedAvailableModules: string[];
  declare expectedNetworkAccess: false;

  constructor(init: Partial<CodeExecutionSettings> = {}) {
    Object.assign(this, checked(CodeExecutionTable, init));
  }
}
