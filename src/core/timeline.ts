import type { JsonObject } from './json.ts';
import type { Usage } from './usage.ts';

/** One step of an eval case or of an agent's run. Both record the same steps, and one view draws them. */
export type TimelineStep =
  | { type: 'trigger'; topic: string; payload: string }
  | { type: 'bundle_loaded'; skills: string[] }
  | { type: 'context_loaded'; messages: number }
  | { type: 'tools_resolved'; tools: string[] }
  | { type: 'system_init'; prompt: string }
  | { type: 'user_message'; text: string }
  | {
      type: 'llm_call';
      model: string;
      usage: Usage;
      duration_ms: number;
      text: string;
      calls: { name: string; args: JsonObject }[];
    }
  | { type: 'tool_result'; name: string; args: JsonObject; result: string; ok: boolean; duration_ms: number }
  | { type: 'log'; text: string }
  | { type: 'response'; text: string }
  | { type: 'run_end'; status: string; error?: string };

/** `at` is in milliseconds since 1970. */
export type TimelineEvent = TimelineStep & { at: number };

export type Recorder = (step: TimelineStep) => void;
