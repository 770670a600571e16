// One agent of a server: its status, and the changes from one status to another, which happen one at a time.
import { codeOf, EddError } from '../core/errors.ts';
import { loadProject, type Project } from '../core/project.ts';
import { type AgentSource, readSource } from './agent-file.ts';
import type { Backend } from './backend.ts';
import { describeDefinition } from './describe-agent.ts';
import { toFailure } from './events.ts';
import { type AgentHistory, agentHistory } from './history.ts';
import { type Prepared, prepare, type Service, startService } from './service.ts';
import type { AgentRow } from './store/schema.ts';
import type { AgentDetail, AgentStatus, AgentSummary, WireFailure } from './wire.ts';

/** How long runs have to end by themselves when their agent is stopped or replaced. */
const GRACE_MS = 5000;

export interface AgentState {
  status: AgentStatus;
  reason: WireFailure | null;
}

export class HostedAgent {
  readonly key: string;
  readonly history: AgentHistory;
  source: AgentSource;
  /** There while it takes messages. */
  service?: Service;
  readonly #backend: Backend;
  readonly #project: Project;
  readonly #createdAt: string;
  readonly #onState: (agent: HostedAgent) => void;
  #stopped: boolean;
  #closed = false;
  #failure?: unknown;
  #changes: Promise<unknown> = Promise.resolve();
  #changing = 0;

  constructor(
    backend: Backend,
    project: Project,
    row: AgentRow,
    source: AgentSource,
    onState: (agent: HostedAgent) => void,
  ) {
    this.key = row.key;
    this.history = agentHistory(backend.store, row.key);
    this.source = source;
    this.#backend = backend;
    this.#project = project;
    this.#createdAt = row.created_at;
    this.#stopped = row.stopped === 1;
    this.#onState = onState;
  }

  get name(): string {
    return this.source.definition.name;
  }

  get state(): AgentState {
    if (this.#stopped) return { status: 'stopped', reason: null };
    const failure = this.#failure ?? this.service?.listener?.failure();
    if (failure) return { status: 'failed', reason: toFailure(failure) };
    const trouble = this.service?.worker.capped() ?? this.service?.worker.outage();
    return { status: this.service ? 'running' : 'starting', reason: trouble ? toFailure(trouble) : null };
  }

  /** Waits for a start that is under way. Throws if the agent takes no messages. */
  async ready(): Promise<Service> {
    while (this.#changing > 0 && !this.#stopped) await this.#changes;
    if (this.service && !this.#stopped) return this.service;
    const { status, reason } = this.state;
    const hint = `Run: edd agent restart ${this.name}`;
    if (reason)
      throw new EddError('AGENT_FAILED', `${this.name} could not start. ${reason.message}`, {
        ...reason,
        hint: reason.hint ?? hint,
      });
    throw new EddError('AGENT_STOPPED', `${this.name} is ${status}.`, { hint });
  }

  async summary(): Promise<AgentSummary> {
    const { store } = this.#backend;
    const { name, config, trigger = null } = this.source.definition;
    const stats = await store.totals(this.key);
    return {
      name,
      description: config.description,
      ...this.state,
      created_at: this.#createdAt,
      trigger,
      stats,
    };
  }

  async detail(): Promise<AgentDetail> {
    return {
      ...(await this.summary()),
      ...describeDefinition(this.source, this.#project),
      warnings: this.service?.warnings ?? [],
    };
  }

  /** Starts it as it is, unless it was stopped. */
  resume(): Promise<void> {
    return this.#change(() => this.#start());
  }

  /** Starts it afresh: from `prepared`, or else from its file. */
  restart(prepared?: Prepared): Promise<void> {
    return this.#change(async () => {
      const source = prepared?.source ?? readSource(this.source.definition.file);
      await this.#backend.store.updateAgent(this.key, { stopped: 0, name: source.definition.name });
      await this.#halt(AbortSignal.timeout(GRACE_MS));
      [this.source, this.#stopped] = [source, false];
      await this.#start(prepared);
    });
  }

  stop(graceMs = GRACE_MS): Promise<void> {
    return this.#change(async () => {
      await this.#backend.store.updateAgent(this.key, { stopped: 1 });
      this.#stopped = true;
      await this.#halt(AbortSignal.timeout(graceMs));
    });
  }

  /** Once a second. `stopped` reads the store, where another server may have stopped or restarted the agent. */
  async tick(stopped: () => Promise<boolean>): Promise<void> {
    if (this.#changing > 0) return;
    const changes = this.#changes;
    const isStopped = this.#backend.exchange.shared ? await stopped() : this.#stopped;
    if (changes !== this.#changes) return;
    if (isStopped !== this.#stopped || codeOf(this.#failure) === 'DATA_SYSTEM_ERROR') {
      this.#stopped = isStopped;
      this.#change(() => (isStopped ? this.#halt(AbortSignal.timeout(GRACE_MS)) : this.#start())).catch(
        this.#backend.report,
      );
      return;
    }
    await this.service?.worker.tick();
    await this.service?.listener?.tick();
    this.#onState(this);
  }

  /** For good, and on this server only. */
  close(deadline: AbortSignal): Promise<void> {
    this.#closed = true;
    return this.#change(() => this.#halt(deadline));
  }

  #change(work: () => Promise<void>): Promise<void> {
    this.#changing++;
    const done = this.#changes.then(work).finally(() => {
      this.#changing--;
      if (!this.#closed) this.#onState(this);
    });
    this.#changes = done.catch(() => {});
    return done;
  }

  async #halt(deadline: AbortSignal): Promise<void> {
    await this.service?.close(deadline);
    this.service = undefined;
    this.#failure = undefined;
  }

  async #start(given?: Prepared): Promise<void> {
    if (this.#stopped || this.#closed) return given?.close();
    try {
      // The config is read again, so that a restart finds a connector or a key that was put right.
      const prepared =
        given ?? (await prepare(this.source, loadProject(this.#project.root, this.#project.env.shell)));
      this.service = await startService(
        this.#backend,
        this.key,
        prepared,
        () => this.service && this.#onState(this),
      );
      this.#failure = undefined;
    } catch (error) {
      this.#failure = error;
    }
  }
}
