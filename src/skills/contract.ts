import type * as z from 'zod';
import type { JsonObject } from '../core/json.ts';
import type { GeminiRequest } from '../models/request.ts';

/** The codes of the errors that say that a skill was called wrongly, and its code never ran. */
export const REFUSED_INPUT: ReadonlySet<string> = new Set(['INVALID_INPUT', 'UNKNOWN_PARAMETER']);

/** What a function skill says about itself. */
export interface SkillMetadata {
  name: string;
  /** What it does and when to use it. A model decides on this text alone whether to call the skill. */
  description: string;
  /** `agent` marks a skill that asks a model. The default is `tool`. */
  executionType?: 'tool' | 'agent';
  outputMode?: string;
  /** Only when this is `false` may an eval run the skill on arguments that a model chose. */
  sideEffects?: boolean;
  /** The skills that `context.call` may reach. */
  dependencies?: readonly string[];
}

/** The second argument of `processMessage`. */
export interface SkillContext {
  /** Kept between the calls of one conversation or session. It must stay plain JSON. */
  state: Record<string, unknown>;
  /** Aborts when the call is cancelled. */
  signal: AbortSignal;
  skill: {
    name: string;
    path: string;
    /** The text of a file under the skill's `assets/`. */
    loadAsset(name: string): string;
  };
  /** Starts a request on the run's model, cache and budget. */
  request(prompt: string): GeminiRequest;
  /** Calls a skill that this one names in `dependencies`. */
  call(skill: string, params: JsonObject): Promise<string>;
}

/** The three exports of `scripts/index.ts`. */
export interface SkillModule {
  SKILL_METADATA: SkillMetadata;
  Input: z.ZodObject;
  processMessage(params: Record<string, unknown>, context: SkillContext): string | Promise<string>;
}

/** What is learnt by importing a function skill. */
export interface SkillInterface {
  metadata: SkillMetadata;
  /** `Input` as JSON Schema. */
  parameters: JsonObject;
}
