import { memoize } from '../core/collections.ts';
import { type EddError, isEddError } from '../core/errors.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Project } from '../core/project.ts';
import type { ModelSource } from '../models/model.ts';
import type { SkillInterface } from './contract.ts';
import { rememberedInterface } from './described.ts';
import { compile } from './host/compile.ts';
import { modelService } from './host/connection.ts';
import type { FunctionCall, SkillCall, SkillReturn } from './host/guest/drivers.ts';
import type { Host } from './host/host.ts';
import { localHost } from './host/local.ts';
import { fromWire } from './host/protocol.ts';
import type { SkillCode } from './invoke.ts';
import { requireFunctionSkill, type Skill } from './skill.ts';

export const DEFAULT_TIMEOUT_S = 30;

export interface RunOptions {
  state?: JsonObject;
  models: ModelSource;
  signal?: AbortSignal;
  /** Seconds, in place of the runner's limit. */
  timeout?: number;
  onLog?(text: string): void;
}

/** What a call came to. `error` is the skill's own doing: it threw, hung, exited or refused its input. */
export type SkillResult = { state: JsonObject } & (
  | { output: string; error?: undefined }
  | { error: EddError }
);

/** Runs function skills and users' other modules in the host. Each is compiled once, so later edits do not reach it. */
export interface SkillRunner {
  /** Rejects when the skill cannot be compiled or imported. */
  describe(skill: Skill): Promise<SkillInterface>;
  /** Rejects when the skill cannot be loaded, or the call is cancelled. */
  run(skill: Skill, params: JsonObject, options: RunOptions): Promise<SkillResult>;
  callFunction(fn: { file: string; export: string }, argument: Json, options: RunOptions): Promise<Json>;
  close(): void;
}

export interface RunnerOptions {
  project: Project;
  /** Finds the skills that others call. */
  dependency(name: string): Skill;
  /** Seconds that one call may run, not counting its waits for a model. */
  timeout?: number;
  /** Worker threads by default. A host that is passed in stays open. */
  host?: Host;
  /** Stands in for compiling the skill as it is on disk. */
  codeOf?(skill: Skill): Promise<SkillCode>;
}

/** Importing may be slow on a busy machine without the skill being at fault. */
const MIN_IMPORT_MS = 5000;

export async function compileSkill(skill: Skill, overlay?: Record<string, string>): Promise<SkillCode> {
  requireFunctionSkill(skill);
  const { inputs: _, ...code } = await compile(skill.entryFile, skill.project, overlay);
  return { ...code, name: skill.name, path: skill.path };
}

/** The files that a TypeScript module is made of. Undefined if it does not compile: running it says why. */
export async function importsOf(entry: string, project: Project): Promise<string[] | undefined> {
  try {
    return (await compile(entry, project)).inputs;
  } catch (error) {
    if (!isEddError(error) || error.incomplete) throw error;
    return undefined;
  }
}

/** A skill's code and the project files that it imports. */
export async function codeFilesOf(skill: Skill): Promise<string[]> {
  return skill.kind === 'function'
    ? ((await importsOf(skill.entryFile, skill.project)) ?? [skill.entryFile])
    : [];
}

export function createSkillRunner(options: RunnerOptions): SkillRunner {
  const { project } = options;
  const host = options.host ?? localHost(project);
  const timeoutMs = 1000 * (options.timeout ?? project.config.timeout ?? DEFAULT_TIMEOUT_S);
  const codeOf = memoize((skill: Skill) => (options.codeOf ?? compileSkill)(skill));
  const compileOnce = memoize((file: string) => compile(file, project));
  const dependency = (name: string): Promise<SkillCode> => codeOf(options.dependency(name));

  const load = memoize(async (skill: Skill) => {
    const code = await codeOf(skill);
    const call = { owner: code.module, spawns: code.spawns, driver: 'describe', payload: code };
    const describe = (): Promise<SkillInterface> =>
      host.call({ ...call, timeoutMs: Math.max(timeoutMs, MIN_IMPORT_MS) });
    return { code, described: await rememberedInterface(code, describe) };
  });

  /** A skill has the side effects of those that it calls. One that cannot be loaded cannot be called either. */
  async function isHarmless(skill: Skill, seen: Set<Skill>): Promise<boolean> {
    if (seen.size === seen.add(skill).size) return true;
    const { sideEffects, dependencies = [] } = (await load(skill)).described.metadata;
    if (sideEffects !== false) return false;
    const callee = async (name: string): Promise<boolean> => isHarmless(options.dependency(name), seen);
    return (await Promise.all(dependencies.map((name) => callee(name).catch(() => true)))).every(Boolean);
  }

  return {
    async describe(skill) {
      const { described } = await load(skill);
      const { metadata } = described;
      const overstated = metadata.sideEffects === false && !(await isHarmless(skill, new Set()));
      return overstated ? { ...described, metadata: { ...metadata, sideEffects: true } } : described;
    },
    async run(skill, params, { state = {}, models, signal, onLog, timeout }) {
      const { code } = await load(skill);
      const payload: SkillCall = { code, params, state };
      const services = modelService(models, signal);
      services.dependency = dependency;
      try {
        const result = await host.call<SkillReturn>({
          owner: code.module,
          spawns: code.spawns,
          driver: 'skill',
          payload,
          timeoutMs: timeout ? timeout * 1000 : timeoutMs,
          services,
          signal,
          onLog,
        });
        return result.error ? { state: result.state, error: fromWire(result.error) } : result;
      } catch (error) {
        if (!isEddError(error) || error.incomplete) throw error;
        return { state, error };
      }
    },
    async callFunction(fn, argument, { models, signal, onLog }) {
      const { module, spawns } = await compileOnce(fn.file);
      const payload: FunctionCall = { module, name: fn.export, argument };
      const services = modelService(models, signal);
      return host.call({
        owner: module,
        spawns,
        driver: 'function',
        payload,
        timeoutMs,
        services,
        signal,
        onLog,
      });
    },
    close() {
      if (!options.host) host.close();
    },
  };
}
