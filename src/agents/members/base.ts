import { EddError } from '../../core/errors.ts';
import type { Message } from '../../models/model.ts';
import type { MemberAgentConfig } from './config.ts';
import { MemberAgentLogger } from './logger.ts';
import type { MemberAgentResult } from './result.ts';

export interface ExecuteOptions {
  signal?: AbortSignal;
  /** Earlier turns of the conversation. */
  history?: readonly Message[];
  [option: string]: unknown;
}

/**
 * What every member agent extends. A subclass overrides `execute`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { BaseMemberAgent, MemberAgentConfig, MemberAgentResult } from 'edd-agent-tools';
 *
 * class Shouter extends BaseMemberAgent {
 *   override async execute(task: string) {
 *     return MemberAgentResult.success(task.toUpperCase(), this.agentName, this.agentType);
 *   }
 * }
 * const agent = new Shouter(new MemberAgentConfig({ name: 'loud', type: 'shouter', instructions: 'Shout.' }));
 * assert.equal((await agent.execute('hi')).content, 'HI');
 * ```
 */
export abstract class BaseMemberAgent {
  readonly config: MemberAgentConfig;
  /** By default it prints warnings and errors. Assign another to keep a full log. */
  logger: MemberAgentLogger = new MemberAgentLogger({ logLevel: 'WARNING' });

  constructor(config: MemberAgentConfig) {
    this.config = config;
  }

  get agentName(): string {
    return this.config.name;
  }

  get agentType(): string {
    return this.config.type;
  }

  /** Acquires what the agent needs, before its first task. */
  async initialize(): Promise<void> {}

  /** Does one task. `context` is data that goes with it. */
  async execute(
    _task: string,
    _context?: Record<string, unknown>,
    _options?: ExecuteOptions,
  ): Promise<MemberAgentResult> {
    throw new EddError('NOT_IMPLEMENTED', `${this.constructor.name} has no execute method.`, {
      hint: 'Add async execute(task), returning a MemberAgentResult.',
    });
  }

  /** Frees what `initialize` acquired. */
  async cleanup(): Promise<void> {}
}
