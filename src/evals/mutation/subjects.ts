// How each kind of skill is given a bug without touching the user's files.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { codeOf } from '../../core/errors.ts';
import { readText, writeAtomic } from '../../core/files.ts';
import { isInside, realPath } from '../../core/paths.ts';
import { dataDir } from '../../core/project.ts';
import { generatedFilesOf } from '../../skills/design/stamp.ts';
import { ownFiles } from '../../skills/fingerprint.ts';
import { createHost } from '../../skills/host/host.ts';
import { localHost } from '../../skills/host/local.ts';
import { codeFilesOf, compileSkill, createSkillRunner, type SkillRunner } from '../../skills/runner.ts';
import { Skill } from '../../skills/skill.ts';
import type { Evaluator } from '../evaluator.ts';
import type { Mutant } from './mutant.ts';

/** A skill as it is, or with one bug, ready to be run. */
export interface Variant {
  skill: Skill;
  runner: SkillRunner;
}

export interface Subject {
  mutants: Mutant[];
  sandboxed: boolean;
  /** Undefined for a mutant that is not valid code. With no mutant, the skill as it is. */
  variant(mutant: Mutant | undefined, timeoutMs: number): Promise<Variant | undefined>;
  close(): void;
}

/** Mutants that loop each hold a guest until their time is up, so there are more guests than cores. */
export const MUTANTS_AT_ONCE: number = Math.min(8, 2 * availableParallelism());

export async function functionSubject(
  skill: Skill,
  { state, runner }: Evaluator,
  sandbox: boolean,
): Promise<Subject> {
  const { project } = state;
  const { codeMutants } = await import('./code-mutants.ts');
  const generated = new Set(generatedFilesOf(skill).map(({ file }) => file));
  const files = (await codeFilesOf(skill)).filter(
    (file) => isInside(realPath(skill.path), file) && /\.[cm]?[jt]s$/.test(file) && !generated.has(file),
  );
  const mutants = files.sort().flatMap((file) => codeMutants(file, readText(file)));

  const sandboxed = sandbox && (await runner.describe(skill)).metadata.sideEffects !== false;
  const readable = state.list().flatMap(({ kind, path }) => (kind === 'function' ? [path] : []));
  const host = sandboxed
    ? createHost(
        await (await import('../../skills/sandbox/channel.ts')).sandboxChannel(project, { readable }),
        MUTANTS_AT_ONCE,
      )
    : localHost(project, MUTANTS_AT_ONCE);
  const original = await compileSkill(skill);
  const modules = new Set<string>();

  return {
    mutants,
    sandboxed,
    async variant(mutant, timeoutMs) {
      const code = mutant
        ? await compileSkill(skill, { [mutant.file]: mutant.text() }).catch(unlessInvalid)
        : original;
      if (!code) return undefined;
      if (code.module !== original.module) modules.add(code.module);
      const withBug = async (other: Skill): Promise<typeof code> =>
        other === skill ? code : compileSkill(other);
      return {
        skill,
        runner: createSkillRunner({
          project,
          host,
          codeOf: withBug,
          timeout: timeoutMs / 1000,
          dependency: (name) => state.get(name),
        }),
      };
    },
    close() {
      host.close();
      for (const module of modules) rmSync(module, { force: true });
    },
  };
}

function unlessInvalid(error: unknown): undefined {
  if (codeOf(error) === 'COMPILE_FAILED') return undefined;
  throw error;
}

export async function instructionSubject(skill: Skill, { runner }: Evaluator): Promise<Subject> {
  const { sectionMutants } = await import('./section-mutants.ts');
  const document = skill.documentFile as string;
  const copies = mkdtempSync(join(dataDir(skill.project, 'mutants'), 'run-'));
  return {
    mutants: sectionMutants(document, readText(document), skill.instructions),
    sandboxed: false,
    async variant(mutant) {
      if (!mutant) return { skill, runner };
      // A whole copy, since an agent with the skill can also read SKILL.md as a file.
      const copy = join(copies, String(mutant.line), basename(skill.path));
      for (const file of ownFiles(skill))
        cpSync(join(skill.path, file), join(copy, file), { dereference: true });
      writeAtomic(join(copy, basename(document)), mutant.text(), { durable: false });
      return { skill: new Skill(copy, skill.project), runner };
    },
    close: () => rmSync(copies, { recursive: true, force: true }),
  };
}
