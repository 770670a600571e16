// edd:generated v1 design=137f48c7e0fae574e85325bd0c32b648 content=fd7820ed631d48172fabd77477ab3581
// Do not edit: change assets/design.json, then run `edd generate`.
import type { SkillMetadata } from 'edd-agent-tools';

export { Input, processMessage } from './handler.js';

export const SKILL_METADATA = {
  name: "commit-message",
  description: "Writes a Conventional Commits message from a git diff. Use when asked to write, suggest or reword the commit message for staged changes or a patch. Not for pull request descriptions, changelogs or code review.",
  executionType: "agent",
  outputMode: "VALUE_ONLY",
  sideEffects: false,
  dependencies: [],
} satisfies SkillMetadata;
