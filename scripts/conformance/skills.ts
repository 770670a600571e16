import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { readText, writeAtomic } from '../../src/core/files.ts';
import { prettyJson } from '../../src/core/json.ts';
import { STATE_FILE } from '../../src/core/project.ts';
import { walkFiles } from '../../src/core/walk.ts';
import { SkillsState } from '../../src/skills/state.ts';
import type { Conformance } from './main.ts';

/** Loads every skill under `skills/` as one project. Each must have the name and the description that its file gives. */
export default async function checkSkills(corpusFolder: string): Promise<Conformance> {
  const corpus = realpathSync(join(corpusFolder, 'skills'));
  const files = walkFiles(corpus).filter((file) => basename(file) === 'SKILL.md');
  const sources = new Set(files.map((file) => dirname(dirname(join(corpus, file)))));
  const root = mkdtempSync(join(tmpdir(), 'edd-conformance-'));
  try {
    writeAtomic(join(root, STATE_FILE), prettyJson({ entries: [...sources].map((path) => ({ path })) }));
    const skills = new Map(new SkillsState(root).list().map((skill) => [skill.path, skill]));
    const failures = files.flatMap((file) => {
      const skill = skills.get(dirname(join(corpus, file)));
      if (!skill) return `${file}: not listed`;
      const text = readText(join(corpus, file));
      const name = /^name:\s*["']?(.+?)["']?\s*$/m.exec(text)?.[1] ?? basename(dirname(file));
      const firstWord = /^description:[\s>|"'+-]*([\p{L}\p{N}]+)/mu.exec(text)?.[1] ?? '';
      if (skill.name !== name) return `${file}: named "${skill.name}", expected "${name}"`;
      return skill.description.includes(firstWord) ? [] : `${file}: its description was lost`;
    });
    return { checked: files.length, failures };
  } finally {
    rmSync(root, { recursive: true });
  }
}
