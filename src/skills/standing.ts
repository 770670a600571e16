import { resolve } from 'node:path';
import { portablePath } from '../core/paths.ts';
import { changedFiles, hashSkill } from './fingerprint.ts';
import type { Skill } from './skill.ts';
import type { Evidence, SkillRecord } from './state-file.ts';

export interface Standing {
  tier: number;
  /** Only a `promoted` skill is mounted. */
  status: 'draft' | 'promoted' | 'stale' | 'unverified';
  /** The tier was granted with no model, on the model-free cases alone. */
  provisional: boolean;
  /** Why it is `stale` or `unverified`. */
  reason?: string;
  evidence?: Evidence;
}

export function standingOf(skill: Skill, record: SkillRecord | undefined): Standing {
  if (!record?.tier) return { tier: 0, status: 'draft', provisional: false };
  const { tier, evidence } = record;
  if (!evidence)
    return { tier, status: 'unverified', provisional: false, reason: 'it has a tier but no evidence' };

  const standing = { tier, provisional: evidence.model === 'offline', evidence };
  const [changed] = changedFiles(skill.path, evidence.imports);
  if (changed)
    return {
      ...standing,
      status: 'stale',
      reason: `${portablePath(skill.project.root, resolve(skill.path, changed))} changed since it was promoted`,
    };
  if (hashSkill(skill) !== evidence.skill) {
    return { ...standing, status: 'stale', reason: 'its files changed since it was promoted' };
  }
  return { ...standing, status: 'promoted' };
}
