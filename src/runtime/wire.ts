// What the HTTP API sends. Types only, so that the dashboard can import them. Times are ISO 8601.
import type { Json } from '../core/json.ts';
import type { TimelineEvent } from '../core/timeline.ts';
import type { Usage } from '../core/usage.ts';

export interface WireFailure {
  code: string;
  message: string;
  hint?: string;
  file?: string;
  line?: number;
}

/** The body of every 4xx and 5xx, and the data of an SSE `error` event. */
export interface ErrorBody {
  error: WireFailure;
}

/** One MQTT message. `encoding` is there when the payload is not UTF-8 text. */
export type TriggerMessage = { topic: string; payload: string; encoding?: 'base64' };

export type RunOutcome = 'success' | 'failed' | 'timeout' | 'cancelled';
export type RunStatus = 'queued' | 'running' | RunOutcome;

/** The `data` of each type of event whose source is PLATFORM. */
export interface PlatformData {
  'input.message': { message: Json; triggered?: true };
  'output.message': { value: Json };
  /** A step of the timeline. */
  'run.step': Json;
  /** What a member agent remembers of a turn. */
  'agent.memory': Json;
  'turn.completed': { value: Json; sources?: { title: string; url: string }[] };
  'turn.input_required': { value: Json };
  'turn.failed': { status: Exclude<RunOutcome, 'success'>; error: WireFailure };
}

export interface SessionEvent {
  session_context_id: string;
  /** From 1, with no gaps. */
  seq: number;
  turn_id: string;
  /** A turn that asks for input goes on in another run. */
  run_id: string;
  event_id: string;
  source: 'PLATFORM' | 'SDK';
  type: string;
  data: Json;
  schema_version: 1;
  created_at: string;
}

/** `next` is the `after` of the next page, or null at the end. */
export interface EventPage {
  events: SessionEvent[];
  next: number | null;
}

export interface Run {
  id: string;
  /** A triggered run has a session to itself. */
  session_id: string;
  /** Null for a message that came by HTTP. */
  topic: string | null;
  status: RunStatus;
  /** Above 1 when a crash cut the runs before it. */
  attempt: number;
  /** The start of the message. */
  preview: string;
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
  duration_ms: number | null;
  usage: Usage;
  error: WireFailure | null;
}

export interface RunDetail extends Run {
  message: Json;
  /** What the agent returned. Null unless the run succeeded. */
  reply: Json;
  timeline: TimelineEvent[];
  /** The timeline is too long for one reply. The session's events have all of it. */
  truncated: boolean;
}

/** Newest first. `next` is the `before` of the next page, or null at the end. */
export interface RunPage {
  runs: Run[];
  next: string | null;
}

export interface Session {
  id: string;
  runs: number;
  created_at: string;
  updated_at: string;
}

/** Most recently used first. `next` is the `before` of the next page, or null at the end. */
export interface SessionPage {
  sessions: Session[];
  next: string | null;
}

export type AgentStatus = 'starting' | 'running' | 'stopped' | 'failed';

export interface AgentStats {
  /** Runs that have ended, those past retention included. */
  total_runs: number;
  /** From 0 to 1. Null before the first run. */
  success_rate: number | null;
  /** Null when a model's price is unknown. */
  total_cost_usd: number | null;
  today_cost_usd: number;
  queued: number;
}

export interface AgentSummary {
  name: string;
  description: string;
  status: AgentStatus;
  /** Why it has failed, or what holds up a running agent: its cost cap, or an outage that failed its last run. */
  reason: WireFailure | null;
  created_at: string;
  trigger: { kind: 'mqtt'; topic: string; qos: number; connector: string } | null;
  stats: AgentStats;
}

export interface AgentDetail extends AgentSummary {
  /** From the project's root. */
  file: string;
  type: string;
  model: string;
  prompt: string;
  skills: string[];
  tools: { name: string; connector: string; allowed_topics?: string[]; max_rows?: number }[];
  limits: { run_timeout_s: number; concurrency: number; max_backlog: number; daily_cost_usd: number };
  /** Settings that have no effect. */
  warnings: string[];
  /** The whole checked definition, defaults included. */
  definition: Json;
  /** The file's text, as it was when the agent started. */
  toml: string;
}

/** `problems` are the files in agents/ that could not be read. */
export interface AgentList {
  agents: AgentSummary[];
  problems: WireFailure[];
}

export interface ConnectorList {
  connectors: { name: string; kind: 'mqtt' | 'postgres' | null; problem: WireFailure | null }[];
}
