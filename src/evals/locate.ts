// From what the user named to evalset files.
import { basename, dirname, join, resolve } from 'node:path';
import { EddError, type Problem, toProblem } from '../core/errors.ts';
import { isFile, isFolder } from '../core/files.ts';
import { isInside, realPath } from '../core/paths.ts';
import { formatPlace } from '../core/places.ts';
import { didYouMean } from '../core/text.ts';
import type { Evalset } from '../evalsets/case.ts';
import { findEvalsets, readEvalsetsIn } from '../evalsets/discover.ts';
import { type ReadOptions, readEvalset } from '../evalsets/read.ts';
import { findSkillFolders } from '../skills/discover.ts';
import { LAYOUT } from '../skills/layout.ts';
import { Skill } from '../skills/skill.ts';
import type { SkillsState } from '../skills/state.ts';

export interface Located {
  evalsets: Evalset[];
  /** The project's skills, and those outside its search paths that were named by path. */
  skills: Map<string, Skill>;
  /** The skills whose evalsets were all looked for. */
  searched: Skill[];
  /** Files that look like evalsets and cannot be read. */
  problems: Problem[];
}

export interface LocateOptions {
  /** The skill that files named by path are about, when they do not say. */
  skill?: string;
  configFile?: string;
}

/** Splits `file:case1,case2`. A path or an id may hold colons too. */
function splitSelector(target: string): { file: string; ids?: string } | undefined {
  if (isFile(target)) return { file: target };
  const colon = [...target.matchAll(/:/g)].find(({ index }) => isFile(target.slice(0, index)));
  return colon && { file: target.slice(0, colon.index), ids: target.slice(colon.index + 1) };
}

function keepCases(evalset: Evalset, selector: string): Evalset {
  const known = new Set(evalset.cases.map(({ id }) => id));
  const ids = new Set(known.has(selector) ? [selector] : selector.split(',').map((id) => id.trim()));
  for (const id of ids) {
    if (known.has(id)) continue;
    throw new EddError('UNKNOWN_CASE', `There is no case "${id}".`, {
      file: evalset.file,
      hint: didYouMean(id, known),
    });
  }
  return { ...evalset, cases: evalset.cases.filter(({ id }) => ids.has(id)) };
}

/** Each target is a skill's name, a folder, an evalset file, or `file:case1,case2`. None means every skill. */
export function locateEvalsets(
  state: SkillsState,
  targets: readonly string[],
  options: LocateOptions = {},
): Located {
  const { root, config } = state.project;
  const skills = new Map(state.list().map((skill) => [skill.name, skill]));
  const shared = {
    configFile: options.configFile && resolve(options.configFile),
    tokenizer: config.tokenizer,
  };
  const searched = new Set<Skill>();
  const byPath = new Map(state.list().map((skill) => [realPath(skill.path), skill]));
  const named = new Set<Skill>();
  const evalsets: Evalset[] = [];
  const problems: Problem[] = [];

  function skillAt(path: string): Skill {
    const skill = byPath.get(path) ?? new Skill(path, state.project);
    const rival = skills.get(skill.name);
    if (rival && rival !== skill && (searched.has(rival) || named.has(rival))) {
      throw new EddError(
        'SKILL_SHADOWED',
        `Two of the skills to test are named ${skill.name}: ${formatPlace({ file: rival.path })} and this one.`,
        {
          file: path,
          hint: 'Test them one at a time.',
        },
      );
    }
    byPath.set(path, skill);
    named.add(skill);
    skills.set(skill.name, skill);
    return skill;
  }

  function ownerOf(path: string): Skill | undefined {
    if (options.skill) return state.get(options.skill);
    const known = [...skills.values()].find((skill) => isInside(skill.path, path));
    if (known) return known;
    for (let folder = path; dirname(folder) !== folder && folder !== root; folder = dirname(folder)) {
      if (dirname(folder) === join(root, 'evalsets')) return skills.get(basename(folder));
      if (isFile(join(folder, LAYOUT.document))) return skillAt(folder);
    }
    return undefined;
  }

  const readOptions = (path: string): ReadOptions => ({
    ...shared,
    root,
    skill: ownerOf(path),
    findSkill: (name) => skills.get(name),
  });

  function addFolder(folder: string): void {
    const known = state.list().filter(({ path }) => isInside(folder, path));
    const inside =
      known.length > 0 ? known : findSkillFolders(folder, folder === root, problems).map(skillAt);
    for (const skill of inside) searched.add(skill);
    if (inside.length > 0) return;
    const found = readEvalsetsIn(folder, readOptions(folder));
    if (found.evalsets.length + found.problems.length === 0) {
      throw new EddError('NO_EVALSET', 'This folder holds no skill and no evalset.', { file: folder });
    }
    evalsets.push(...found.evalsets);
    problems.push(...found.problems);
  }

  function addFile(file: string, ids?: string): void {
    try {
      const evalset = readEvalset(file, readOptions(file));
      evalsets.push(ids === undefined ? evalset : keepCases(evalset, ids));
    } catch (error) {
      problems.push(toProblem(error));
    }
  }

  for (const target of targets) {
    const skill = skills.get(target);
    const selector = splitSelector(target);
    if (skill) searched.add(skill);
    else if (selector) addFile(realPath(resolve(selector.file)), selector.ids);
    else if (isFolder(target)) addFolder(realPath(resolve(target)));
    else if (/[\\/]|\.(jsonl?|ya?ml)\b/i.test(target))
      throw new EddError('NO_SUCH_FILE', `There is no file or folder "${target}".`);
    else searched.add(state.get(target));
  }
  if (targets.length === 0 || searched.size > 0) {
    const only = targets.length > 0 ? new Set([...searched].map(({ name }) => name)) : undefined;
    const found = findEvalsets(root, [...skills.values()], { ...shared, only });
    evalsets.push(...found.evalsets);
    problems.push(...found.problems);
  }
  return { evalsets, skills, searched: targets.length > 0 ? [...searched] : state.list(), problems };
}
