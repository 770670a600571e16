import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, EddError, messageOf } from '../../core/errors.ts';
import { dataDir, loadProject } from '../../core/project.ts';
import { redact } from '../../core/secrets.ts';
import { didYouMean, truncate } from '../../core/text.ts';
import type { MemberAgentResult, UsageInfo } from './result.ts';

const LEVELS = ['DEBUG', 'INFO', 'WARNING', 'ERROR', 'CRITICAL'] as const;
export type LogLevel = (typeof LEVELS)[number];

const MAX_TEXT = 1000;

/** Keys go first, since a key that was cut short would no longer be found. */
function loggable(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? truncate(redact(value), MAX_TEXT) : value;
}

/**
 * Logs executions as JSON lines, without keys: on stderr, or with `enableFileLogging` in the project's
 * `.edd/logs/member-agents-<date>.jsonl`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { readFileSync } from 'node:fs';
 * import { MemberAgentLogger } from 'edd-agent-tools';
 *
 * const logger = new MemberAgentLogger({ enableFileLogging: true });
 * const id = logger.logExecutionStart({ agentName: 'helper', agentType: 'plain', task: 'Add 2 and 2.' });
 * assert.ok(readFileSync(logger.file as string, 'utf8').includes(id));
 * ```
 */
export class MemberAgentLogger {
  readonly #threshold: number;
  readonly #folder?: string;

  constructor({
    logLevel = 'INFO',
    enableFileLogging,
  }: { logLevel?: LogLevel; enableFileLogging?: boolean } = {}) {
    this.#threshold = LEVELS.indexOf(logLevel.toUpperCase() as LogLevel);
    if (this.#threshold < 0)
      throw new EddError('USAGE', `"${logLevel}" is not a log level.`, {
        hint: didYouMean(logLevel, LEVELS),
      });
    if (enableFileLogging) this.#folder = dataDir(loadProject(), 'logs');
  }

  /** Today's file, if it logs to files. */
  get file(): string | undefined {
    return this.#folder && join(this.#folder, `member-agents-${new Date().toISOString().slice(0, 10)}.jsonl`);
  }

  /** Returns the id by which the other methods name this execution. */
  logExecutionStart(start: {
    agentName: string;
    agentType: string;
    task: string;
    modelId?: string;
    [more: string]: unknown;
  }): string {
    const { agentName, agentType, task, modelId, ...context } = start;
    const id = randomUUID();
    const fields = { agent_name: agentName, agent_type: agentType, task, model_id: modelId, context };
    this.#write('INFO', 'execution_start', id, fields);
    return id;
  }

  logExecutionComplete(executionId: string, result: MemberAgentResult, usageInfo?: UsageInfo): void {
    this.#write('INFO', 'execution_complete', executionId, {
      status: result.status,
      execution_time_ms: result.executionTimeMs,
      usage: usageInfo ?? result.usageInfo,
      retry_count: result.retryCount,
      error_code: result.errorCode,
    });
  }

  logWarning(executionId: string, message: string): void {
    this.#write('WARNING', 'warning', executionId, { message });
  }

  logError(executionId: string, error: unknown, context?: Record<string, unknown>): void {
    this.#write('ERROR', 'error', executionId, { code: codeOf(error), message: messageOf(error), context });
  }

  #write(level: LogLevel, event: string, id: string, fields: object): void {
    if (LEVELS.indexOf(level) < this.#threshold) return;
    const line = JSON.stringify(
      { version: 1, time: new Date(), level, event, execution_id: id, ...fields },
      loggable,
    );
    const { file } = this;
    try {
      if (file) appendFileSync(file, `${line}\n`, { mode: 0o600 });
      else console.error(line);
    } catch {
      // A full disk must not cost an answer that was paid for.
      console.error(line);
    }
  }
}
