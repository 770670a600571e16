import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { EddError } from '../../core/errors.ts';
import { isFile } from '../../core/files.ts';
import { loadProject } from '../../core/project.ts';
import { didYouMean } from '../../core/text.ts';
import { BaseMemberAgent, type ExecuteOptions } from './base.ts';
import type { MemberAgentConfig, PluginMetadata } from './config.ts';
import type { MemberAgentResult } from './result.ts';

export type MemberAgentClass = new (config: MemberAgentConfig) => BaseMemberAgent;

/** Told by its members, since a plugin may extend the class of another copy of the package. */
export function isMemberAgentClass(value: unknown): value is MemberAgentClass {
  return (
    typeof value === 'function' && 'agentType' in (value.prototype ?? {}) && 'execute' in value.prototype
  );
}

/** Throws unless the plugin's module exists. It runs none of its code. */
export function requirePluginFile({ path }: PluginMetadata, file?: string): void {
  if (isFile(path) && !path.endsWith('.py')) return;
  const why = isFile(path) ? 'is Python' : 'does not exist';
  throw new EddError('PLUGIN_NOT_FOUND', `The plugin ${path} ${why}.`, {
    file,
    hint: "Name a TypeScript or JavaScript module. In an agent's file, the path starts from that file's folder.",
  });
}

async function importAgentClass({ path, agentClass }: PluginMetadata): Promise<MemberAgentClass> {
  const { compile } = await import('../../skills/host/compile.ts');
  const { module } = await compile(path, loadProject());
  const exports: Record<string, unknown> = await import(pathToFileURL(module).href);
  const found = exports[agentClass];
  if (isMemberAgentClass(found)) return found;
  throw new EddError(
    'PLUGIN_INVALID',
    `The plugin exports no subclass of BaseMemberAgent named "${agentClass}".`,
    {
      file: path,
      hint: found ? undefined : didYouMean(agentClass, Object.keys(exports)),
    },
  );
}

/** Stands for a plugin's agent, whose module is compiled and imported into this process on first use. */
export class PluginMemberAgent extends BaseMemberAgent {
  readonly #plugin: PluginMetadata;
  #agent?: Promise<BaseMemberAgent>;

  constructor(config: MemberAgentConfig, plugin: PluginMetadata) {
    super(config);
    this.#plugin = { ...plugin, path: resolve(plugin.path) };
    requirePluginFile(this.#plugin);
  }

  #initialized(): Promise<BaseMemberAgent> {
    this.#agent ??= importAgentClass(this.#plugin).then(async (AgentClass) => {
      const agent = new AgentClass(this.config);
      await agent.initialize();
      return agent;
    });
    return this.#agent;
  }

  override async initialize(): Promise<void> {
    await this.#initialized();
  }

  override async execute(
    task: string,
    context?: Record<string, unknown>,
    options?: ExecuteOptions,
  ): Promise<MemberAgentResult> {
    return (await this.#initialized()).execute(task, context, options);
  }

  override async cleanup(): Promise<void> {
    const agent = this.#agent;
    this.#agent = undefined;
    await (await agent?.catch(() => undefined))?.cleanup();
  }
}
