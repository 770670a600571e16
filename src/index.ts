export { EddError, isEddError, type Problem } from './core/errors.ts';
export * from './skills/public.ts';
