// edd:generated v1 design=704ab22b599587d419fde0b450dbe467 content=a9df52e370ac7abdb6fdf424c465214e
// Do not edit: change assets/design.json, then run `edd generate`.
import type { SkillMetadata } from 'edd-agent-tools';

export { Input, processMessage } from './handler.js';

export const SKILL_METADATA = {
  name: "wareki",
  description: "和暦（明治・大正・昭和・平成・令和）と西暦の年や日付を相互に変換する。「平成元年は西暦何年？」のように元号の換算を求められたとき、書類の日付や生年月日を和暦または西暦に直すときに使う。Converts dates between Japanese eras and the Gregorian calendar.",
  executionType: "tool",
  outputMode: "VALUE_ONLY",
  sideEffects: false,
  dependencies: [],
} satisfies SkillMetadata;
