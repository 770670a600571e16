// edd:generated v1 design=ad54a9f8f0f690b67061368686ec8e59 content=c9f7de90bb5ee1c1c3430373e0c7c280
// Do not edit: change assets/design.json, then run `edd generate`.
import type { SkillMetadata } from 'edd-agent-tools';

export { Input, processMessage } from './handler.js';

export const SKILL_METADATA = {
  name: "cron-next-runs",
  description: "Works out exactly when a five-field cron expression will next fire. Use when asked when a cron job, crontab line or CI schedule runs next, or to check that an expression fires when its author meant it to. Not for writing or installing jobs.",
  executionType: "tool",
  outputMode: "VALUE_ONLY",
  sideEffects: false,
  dependencies: [],
} satisfies SkillMetadata;
