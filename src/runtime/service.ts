// An agent at work, from one start to the next stop.
import { parseToml } from '../agents/members/toml.ts';
import type { Project } from '../core/project.ts';
import type { ModelSource } from '../models/model.ts';
import { requireCredentials } from '../models/open.ts';
import type { AgentSource } from './agent-file.ts';
import type { Backend } from './backend.ts';
import { type Connector, resolveConnector } from './connectors/connector.ts';
import { openLiveParts } from './live-parts.ts';
import { openProgram } from './program.ts';
import type { Listener } from './trigger/listener.ts';
import type { Program } from './turn.ts';
import { openWorker, type Worker } from './worker.ts';

/** Sessions at work at once, unless the file sets `concurrency`: its default is meant for triggers. */
const SESSION_CONCURRENCY = 256;

/** An agent that has passed every check, and has not begun. */
export interface Prepared {
  source: AgentSource;
  program: Program;
  models: ModelSource;
  connector?: Connector;
  close(): Promise<void>;
}

export interface Service {
  worker: Worker;
  listener?: Listener;
  warnings: string[];
  close(deadline: AbortSignal): Promise<void>;
}

export async function prepare(source: AgentSource, project: Project): Promise<Prepared> {
  const { definition } = source;
  const { trigger, config } = definition;
  const connector = trigger && resolveConnector(project, trigger.connector, 'mqtt');
  const parts = await openLiveParts(definition, project);
  try {
    const program = await openProgram(definition, parts);
    // Without a key every message would be taken from the broker only to fail.
    if (trigger && !config.plugin) requireCredentials(project, parts.models(config.model).id);
    return {
      source,
      program,
      models: parts.models,
      connector,
      close: () => program.close().then(parts.close),
    };
  } catch (error) {
    await parts.close();
    throw error;
  }
}

export async function startService(
  backend: Backend,
  agent: string,
  prepared: Prepared,
  onChange: () => void,
): Promise<Service> {
  const { source, program, models, connector } = prepared;
  const { limits, trigger, file } = source.definition;
  const written = (parseToml(source.toml, file).value as { agent: { concurrency?: number } }).agent;
  const sessionConcurrency = written.concurrency ?? SESSION_CONCURRENCY;
  let worker: Worker | undefined;
  let listener: Listener | undefined;
  async function close(deadline: AbortSignal): Promise<void> {
    await listener?.close();
    await worker?.close(deadline);
    await prepared.close();
  }

  try {
    worker = await openWorker(backend, { agent, limits, sessionConcurrency, program, models });
    if (trigger && connector) {
      const { openListener } = await import('./trigger/listener.ts');
      listener = await openListener(backend, { agent, trigger, connector, worker, onChange });
      await listener.settled;
    }
    return { worker, listener, warnings: program.warnings, close };
  } catch (error) {
    await close(AbortSignal.abort());
    throw error;
  }
}
