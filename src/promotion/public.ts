export { lintSkills } from './lint/lint.ts';
export { demote, type PromoteOptions, promote } from './promote.ts';
export type { PromotionReport } from './promote-skills.ts';
