export * from './agents/public.ts';
export { EddError, isEddError, type Problem } from './core/errors.ts';
export * from './evals/public.ts';
export * from './evalsets/public.ts';
export * from './models/public.ts';
export * from './promotion/public.ts';
export * from './runtime/public.ts';
export * from './scoring/public.ts';
export * from './skills/public.ts';
