import { join, resolve } from 'node:path';
import { EddError, type Problem } from '../core/errors.ts';
import { isFolder } from '../core/files.ts';
import { loadProject, type Project } from '../core/project.ts';
import { readFolder } from '../core/walk.ts';
import { readAsset } from './assets.ts';
import type { SkillModule } from './contract.ts';
import type { FunctionTool } from './function-tool.ts';
import { LAYOUT } from './layout.ts';
import { readSkillFacts } from './read-skill.ts';

/**
 * One skill's folder. Making one runs none of its code.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { Skill } from 'edd-agent-tools';
 *
 * const skill = new Skill('skills/slugify');
 * const { SKILL_METADATA } = await skill.loadModule();
 * assert.equal(SKILL_METADATA.name, skill.name);
 * assert.throws(() => skill.loadAsset('../SKILL.md'), /outside/);
 * ```
 */
export class Skill {
  /** The skill's folder, absolute. */
  readonly path: string;
  readonly project: Project;
  readonly name: string;
  readonly kind: 'function' | 'instruction';
  /** Its SKILL.md, which a hand-written function skill may lack. */
  readonly documentFile?: string;
  readonly frontmatter: Record<string, unknown>;
  /** SKILL.md below its frontmatter. */
  readonly instructions: string;
  /** What made its files hard to read. */
  readonly problems: Problem[];
  readonly #description: () => string;

  constructor(path: string, project: Project = loadProject()) {
    this.path = resolve(path);
    this.project = project;
    const facts = readSkillFacts(
      this.path,
      isFolder(this.path) ? readFolder(this.path).map(({ name }) => name) : [],
    );
    this.name = facts.name;
    this.#description = facts.description;
    this.kind = facts.kind;
    this.documentFile = facts.documentFile;
    this.frontmatter = facts.frontmatter;
    this.instructions = facts.instructions;
    this.problems = facts.problems;
  }

  /** From SKILL.md, or else from `SKILL_METADATA` where that is plain text. */
  get description(): string {
    return this.#description();
  }

  get assetsDir(): string {
    return join(this.path, 'assets');
  }

  get designFile(): string {
    return join(this.path, LAYOUT.design);
  }

  get entryFile(): string {
    return join(this.path, LAYOUT.entry);
  }

  get logicFile(): string {
    return join(this.path, LAYOUT.logic);
  }

  /** The text of a file under `assets/`. A name that leads outside is refused. */
  loadAsset(name: string): string {
    return readAsset(this.path, name);
  }

  /** Imports `scripts/index.ts` into this process, as it is on disk now. */
  async loadModule(): Promise<SkillModule> {
    requireFunctionSkill(this);
    const [{ compile }, { importSkill }] = await Promise.all([
      import('./host/compile.ts'),
      import('./invoke.ts'),
    ]);
    return importSkill((await compile(this.entryFile, this.project)).module);
  }

  /** The skill as a tool for your own agent. It runs in this process. */
  async toFunctionTool(): Promise<FunctionTool> {
    requireFunctionSkill(this);
    return (await import('./function-tool.ts')).createFunctionTool(this);
  }
}

export function requireFunctionSkill(skill: Skill): void {
  if (skill.kind === 'function') return;
  throw new EddError(
    'NOT_A_FUNCTION_SKILL',
    `${skill.name} is an instruction skill, so it has no code to call.`,
    {
      hint: `A function skill has ${LAYOUT.entry}, exporting SKILL_METADATA, Input and processMessage.`,
    },
  );
}
