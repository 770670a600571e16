import { memoize } from '../../core/collections.ts';
import { isEddError, type Problem } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { didYouMean, truncate } from '../../core/text.ts';
import type { Inspection } from '../../skills/design/drift.ts';
import type { Skill } from '../../skills/skill.ts';
import type { SkillsState } from '../../skills/state.ts';
import { staticMetadata } from '../../skills/static-metadata.ts';

/** The skills that one names as its dependencies, and the file that names them. */
function declaredBy(skill: Skill, { design }: Inspection): { names: string[]; file: string } {
  if (design) return { names: design.dependencies, file: skill.designFile };
  const file = skill.entryFile;
  try {
    const source = skill.kind === 'function' ? readText(file) : '';
    const declared = source.includes('dependencies') && staticMetadata(source).dependencies;
    return {
      names: Array.isArray(declared) ? declared.filter((name) => typeof name === 'string') : [],
      file,
    };
  } catch (error) {
    // Loading the skill has reported it.
    if (isEddError(error)) return { names: [], file };
    throw error;
  }
}

/** The shortest way from `start` back to itself. */
function cycleThrough(start: string, next: (name: string) => readonly string[]): string[] | undefined {
  const reachedFrom = new Map([[start, start]]);
  for (const name of reachedFrom.keys()) {
    for (const target of next(name)) {
      if (!reachedFrom.has(target)) reachedFrom.set(target, name);
      if (target !== start) continue;
      const way = [start];
      for (let step = name; step !== start; step = reachedFrom.get(step) as string) way.push(step);
      return [start, ...way.reverse()];
    }
  }
  return undefined;
}

/** Dependencies that do not exist, cannot be called, or lead back to the skill. */
export function dependencyProblems(
  state: SkillsState,
  skills: readonly Skill[],
  inspect: (skill: Skill) => Inspection,
): Problem[] {
  const declared = memoize((skill: Skill) => declaredBy(skill, inspect(skill)));
  const next = (name: string): string[] => {
    const skill = state.find(name);
    return skill ? declared(skill).names : [];
  };
  return skills.flatMap((skill) => {
    const { names, file } = declared(skill);
    const error = (code: string, message: string, hint?: string): Problem[] => [
      { severity: 'error', code, message, hint, file },
    ];
    const unusable = names.flatMap((name) => {
      const kind = state.find(name)?.kind;
      if (kind === 'function') return [];
      const start = `${skill.name} depends on "${name}"`;
      if (kind)
        return error(
          'DEPENDENCY_NOT_CALLABLE',
          `${start}, an instruction skill, which has no code to call.`,
          'Remove it from the dependencies.',
        );
      const others = state.list().flatMap((other) => (other === skill ? [] : other.name));
      return error('MISSING_DEPENDENCY', `${start}, but no skill has that name.`, didYouMean(name, others));
    });
    const cycle = cycleThrough(skill.name, next);
    if (!cycle) return unusable;
    const message = `Dependencies form a cycle: ${truncate(cycle.join(' -> '), 300)}.`;
    return [
      ...unusable,
      ...error('DEPENDENCY_CYCLE', message, 'Move what they share into a skill of its own.'),
    ];
  });
}
