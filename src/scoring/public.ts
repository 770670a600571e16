export { type RougeOptions, type RougeScore, rouge } from './rouge.ts';
export type { RougeVariant } from './types.ts';
