import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { memoize } from '../core/collections.ts';
import { readJson } from '../core/documents.ts';
import { EddError, type Problem } from '../core/errors.ts';
import { isFolder, withLock, writeAtomic } from '../core/files.ts';
import { prettyJson } from '../core/json.ts';
import { isInside, portablePath, realPath } from '../core/paths.ts';
import { loadProject, type Project, STATE_FILE } from '../core/project.ts';
import { didYouMean } from '../core/text.ts';
import { findSkillFolders } from './discover.ts';
import { readMountList, writeMountList } from './mount-list.ts';
import { Skill } from './skill.ts';
import { type Standing, standingOf } from './standing.ts';
import {
  type Evidence,
  flattenState,
  readStateFile,
  type SkillRecord,
  type StateData,
  StateFile,
} from './state-file.ts';

const DEFAULT_FOLDERS = ['skills', '.agents/skills', '.claude/skills', '.gemini/skills', '.'];

/**
 * A project's skills, their tiers and what is mounted, as the files were when it was made.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { SkillsState } from 'edd-agent-tools';
 *
 * const state = new SkillsState();
 * assert.equal(state.standing(state.get('slugify')).status, 'draft');
 * assert.deepEqual(state.mounted(), []);
 * assert.match(state.resolve('not-written-yet').path, /skills.not-written-yet$/);
 * ```
 */
export class SkillsState {
  readonly project: Project;
  /** `skills_state.json`, whether or not it exists yet. */
  readonly file: string;
  /** Absolute, in order of priority. */
  readonly searchPaths: string[];
  /** Skills that were shadowed or hard to read, and search paths that lead nowhere. */
  readonly problems: Problem[] = [];
  /** A skill's tier, and whether its evidence still describes its files. */
  readonly standing: (skill: Skill) => Standing = memoize((skill) =>
    standingOf(skill, this.record(skill.name)),
  );
  readonly #skills = new Map<string, Skill>();
  readonly #data: StateData;

  /** Takes any folder of the project. */
  constructor(project: Project | string = process.cwd()) {
    this.project = typeof project === 'string' ? loadProject(project) : project;
    this.file = join(this.project.root, STATE_FILE);
    const stored = existsSync(this.file);
    this.#data = stored ? readStateFile(this.file) : StateFile.parse({});
    const { paths, exclude } = flattenState(this.file, this.#data);
    this.searchPaths =
      paths.length > 0 ? paths : DEFAULT_FOLDERS.map((folder) => join(this.project.root, folder));
    this.#discover(new Set(exclude));
  }

  #discover(excluded: ReadonlySet<string>): void {
    const { root } = this.project;
    const folders = this.searchPaths
      .filter(isFolder)
      .flatMap((path) => findSkillFolders(path, path === root, this.problems));
    for (const folder of folders) {
      const skill = new Skill(folder, this.project);
      if (excluded.has(skill.name) || excluded.has(basename(folder))) continue;
      const winner = this.#skills.get(skill.name);
      if (!winner) {
        this.#skills.set(skill.name, skill);
        this.problems.push(...skill.problems);
      } else if (realPath(winner.path) !== realPath(folder)) {
        const message = `This skill is hidden by ${portablePath(root, winner.path)}, which is also named ${skill.name}.`;
        this.problems.push({ severity: 'warning', code: 'SKILL_SHADOWED', message, file: folder });
      }
    }
    // The first entry is where new skills go, and git keeps no empty folder.
    this.#data.entries.forEach(({ path }, index) => {
      if (index === 0 || isFolder(this.searchPaths[index] as string)) return;
      const message = `entries: "${path}" is not a folder.`;
      this.problems.push({ severity: 'warning', code: 'ENTRY_MISSING', message, file: this.file });
    });
  }

  list(): Skill[] {
    return [...this.#skills.values()];
  }

  find(name: string): Skill | undefined {
    return this.#skills.get(name);
  }

  /** The skill of this name, or else in a folder of this name or path. */
  get(name: string): Skill {
    const skill =
      this.find(name) ??
      this.list().find(({ path }) => basename(path) === name || path === realPath(resolve(name)));
    if (skill) return skill;
    throw new EddError('UNKNOWN_SKILL', `There is no skill named "${name}".`, {
      hint: didYouMean(name, this.#skills.keys()) ?? 'No skill was found here. Start with: edd init',
    });
  }

  /** The skill of this name, or the place where it would be: under the first entry, or else the project's root. */
  resolve(name: string): Skill {
    const home = this.#data.entries.length > 0 ? (this.searchPaths[0] as string) : this.project.root;
    if (name !== basename(name) || /^\.*$|\\/.test(name)) {
      throw new EddError('INVALID_NAME', `"${name}" cannot be a skill's name, because it is a path.`);
    }
    return this.find(name) ?? new Skill(join(home, name), this.project);
  }

  record(name: string): SkillRecord | undefined {
    return Object.hasOwn(this.#data.skills, name) ? this.#data.skills[name] : undefined;
  }

  /** The listings, by name, of the skills that a piece of evidence was earned among, its own included. */
  catalogueOf(evidence: Evidence): Record<string, string> {
    return this.#data.catalogues[evidence.catalogue] ?? {};
  }

  /** The names that the state file gives a tier, whether or not such a skill exists. */
  tiered(): string[] {
    return Object.keys(this.#data.skills).filter((name) => this.record(name)?.tier);
  }

  /** The skills that agents may use: promoted, and unchanged since. */
  mounted(): Skill[] {
    return this.list().filter((skill) => this.standing(skill).status === 'promoted');
  }

  /**
   * Changes the tier records and then rewrites skills.json. `change` gets the records and the state as they are
   * once no other process is writing. The state file is created if need be. Resolves to the new state.
   */
  update(
    change: (
      records: Record<string, SkillRecord>,
      current: SkillsState,
      catalogues: StateData['catalogues'],
    ) => void = () => {},
  ): Promise<SkillsState> {
    return withLock(this.file, () => {
      const current = new SkillsState(this.project);
      // The raw file is edited, so that its key order and the keys that edd does not know survive.
      const raw = existsSync(this.file)
        ? (readJson(this.file).value as Partial<StateData>)
        : current.#initialData();
      const skills = raw.skills ?? {};
      const catalogues = raw.catalogues ?? {};
      change(skills, current, catalogues);
      const inUse = new Set(Object.values(skills).map(({ evidence }) => evidence?.catalogue));
      const kept = Object.entries(catalogues).filter(([key]) => inUse.has(key));
      // Read first, so that nothing is written if it is another tool's.
      const isBeingCreated = !existsSync(this.file) && Object.keys(skills).length === 0;
      const mountList = isBeingCreated ? undefined : readMountList(this.project);
      writeAtomic(
        this.file,
        prettyJson({
          version: 1,
          ...raw,
          skills,
          catalogues: kept.length > 0 ? Object.fromEntries(kept) : undefined,
        }),
      );
      const next = new SkillsState(this.project);
      if (mountList) writeMountList(next, mountList);
      return next;
    });
  }

  #initialData(): Partial<StateData> {
    const { root } = this.project;
    const homeOf = ({ path }: Skill): string | undefined =>
      this.searchPaths.find((folder) => isInside(folder, path));
    const used = new Set(this.list().map(homeOf));
    const folders = this.searchPaths.filter((folder, index) => index === 0 || used.has(folder));
    return {
      entries: folders.map((folder) => ({ path: portablePath(root, folder) })),
      inherits: [],
      exclude: [],
    };
  }
}
