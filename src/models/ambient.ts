import type { ModelSource } from './model.ts';

// A global symbol, so that a skill which imports another copy of the package still finds it.
const AMBIENT = Symbol.for('edd.models');
const holder = globalThis as { [AMBIENT]?: ModelSource };

/** Inside the host, where there are no keys: the models that the parent serves. */
export function ambientModels(): ModelSource | undefined {
  return holder[AMBIENT];
}

export function setAmbientModels(source: ModelSource): void {
  holder[AMBIENT] = source;
}
