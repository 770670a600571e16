export { EddError, isEddError, type Problem } from './core/errors.ts';
