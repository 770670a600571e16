import { dirname, resolve } from 'node:path';
import type * as z from 'zod';
import type { Document } from '../../core/documents.ts';
import { validate } from '../../core/validate.ts';
import { AgentFile } from './schema.ts';
import { type MemberAgentSettings, toSettings } from './settings.ts';
import { parseToml } from './toml.ts';

export interface ParsedAgentFile extends Pick<z.output<typeof AgentFile>, 'trigger' | 'tools'> {
  document: Document;
  config: MemberAgentSettings;
  limits: {
    runTimeoutS: number;
    /** Runs at work at once. */
    concurrency: number;
    /** Stored messages that wait for a run. */
    maxBacklog: number;
    dailyCostUsd: number;
  };
}

/** Checks the shape of a whole agent file, and turns its `[agent]` table into settings. */
export function parseAgentFile(text: string, file: string): ParsedAgentFile {
  const document = parseToml(text, file);
  const { agent, trigger, tools } = validate(AgentFile, document);
  const { run_timeout_s, concurrency, max_backlog, daily_cost_usd, ...table } = agent;
  const config = toSettings(table, document, ['agent']);
  if (config.plugin) config.plugin.path = resolve(dirname(file), config.plugin.path);
  return {
    document,
    config,
    trigger,
    tools,
    limits: {
      runTimeoutS: run_timeout_s,
      concurrency,
      maxBacklog: max_backlog,
      dailyCostUsd: daily_cost_usd,
    },
  };
}
