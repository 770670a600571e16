import { resolve } from 'node:path';
import { groupBy } from '../core/collections.ts';
import { EddError } from '../core/errors.ts';
import { isFile } from '../core/files.ts';
import { portablePath } from '../core/paths.ts';
import { shellQuote } from '../core/text.ts';
import { type PlannedCase, planEval, refuseErrors } from '../evals/plan.ts';
import { chosenModelId, OFFLINE } from '../models/ids.ts';
import { hashFiles } from '../skills/fingerprint.ts';
import { listedPaths } from '../skills/mount-list.ts';
import type { Standing } from '../skills/standing.ts';
import type { SkillsState } from '../skills/state.ts';

export interface CheckedSkill extends Pick<Standing, 'tier' | 'provisional'> {
  name: string;
  /** `missing`: the state file gives a tier to a skill that does not exist. */
  status: Standing['status'] | 'missing';
  /** Why its evidence no longer holds. Empty when it does. */
  reasons: string[];
  /** The command that puts that right. */
  renew?: string;
}

export interface CheckReport {
  version: 1;
  status: 'passed' | 'failed';
  covered: number;
  skills: CheckedSkill[];
}

function differences(
  then: Record<string, string>,
  now: Record<string, string>,
): [key: string, change: 'new' | 'gone' | 'changed'][] {
  return [...new Set([...Object.keys(then), ...Object.keys(now)])]
    .filter((key) => then[key] !== now[key])
    .map((key) => [key, then[key] === undefined ? 'new' : now[key] === undefined ? 'gone' : 'changed']);
}

const EVALSET_CHANGES = { new: 'is new', gone: 'is gone', changed: 'changed' };
const NEIGHBOUR_CHANGES = {
  new: 'was mounted beside it',
  gone: 'is no longer mounted beside it',
  changed: 'describes itself differently',
};

/** Verifies every tier's evidence against the files as they are. It asks no model and runs no user code. */
export function checkEvidence(state: SkillsState, modelFlag?: string): CheckReport {
  const names = state.tiered();
  if (names.length === 0) {
    throw new EddError('NOTHING_PROMOTED', 'No skill has a tier, so the check would cover 0 skills.', {
      hint: 'Promote one first: edd promote <skill>',
    });
  }
  const { root } = state.project;
  const model = chosenModelId(state.project, modelFlag);
  const mounted = state.mounted();
  const listed = listedPaths(state.project);
  const listings = Object.fromEntries(
    mounted.map((skill) => [skill.name, state.standing(skill).evidence?.listing ?? ''] as const),
  );
  const plan = mounted.length > 0 ? planEval(state, { targets: mounted.map(({ name }) => name) }) : undefined;
  refuseErrors(plan?.unreadable ?? []);
  const casesOf = groupBy<PlannedCase, string | null>(plan?.cases ?? [], ({ skill }) => skill);

  function reasonsAgainst(name: string, { reason, evidence, provisional }: Standing): string[] {
    if (reason || !evidence) return [`It is not mounted: ${reason}.`];
    const sources = new Set(casesOf.get(name)?.map(({ source }) => source));
    // What custom checks import is in the record, and is not worked out again.
    const recorded = Object.keys(evidence.evalsets)
      .map((file) => resolve(root, file))
      .filter(isFile);
    const current = hashFiles(root, [
      ...recorded,
      ...[...sources].flatMap(({ file, inputs }) => [file, ...inputs]),
    ]);
    const evalsets = differences(evidence.evalsets, current);
    const reasons = evalsets.map(([file, change]) => `${file} ${EVALSET_CHANGES[change]}.`);
    if (listed && listed.get(name) !== portablePath(root, state.get(name).path))
      reasons.push('skills.json does not list it where it is.');
    // With no model, neither the neighbours nor the model played a part.
    if (provisional) return reasons;
    const neighbours = differences(state.catalogueOf(evidence), listings);
    reasons.push(...neighbours.map(([other, change]) => `${other} ${NEIGHBOUR_CHANGES[change]}.`));
    if (model !== OFFLINE && model !== evidence.model)
      reasons.push(`It earned its tier on ${evidence.model}, and the model is now ${model}.`);
    return reasons;
  }

  const skills = names.map((name): CheckedSkill => {
    const skill = state.find(name);
    if (!skill) {
      const tier = state.record(name)?.tier ?? 0;
      return {
        name,
        tier,
        provisional: false,
        status: 'missing',
        reasons: ['It has a tier, but no such skill was found.'],
        renew: `edd demote ${shellQuote(name)}`,
      };
    }
    const standing = state.standing(skill);
    const { tier, provisional, status, evidence } = standing;
    const reasons = reasonsAgainst(name, standing);
    const flags = [
      (provisional && `--model ${OFFLINE}`) || (modelFlag && `--model ${shellQuote(modelFlag)}`),
      tier === 3 && evidence && '--yes',
    ];
    const renew = ['edd promote', shellQuote(name), ...flags.filter(Boolean)].join(' ');
    return { name, tier, provisional, status, reasons, renew: reasons.length > 0 ? renew : undefined };
  });
  return {
    version: 1,
    status: skills.some(({ renew }) => renew) ? 'failed' : 'passed',
    covered: skills.length,
    skills,
  };
}
