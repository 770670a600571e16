export { EddError, isEddError, type Problem } from './core/errors.ts';
export * from './models/public.ts';
export * from './skills/public.ts';
