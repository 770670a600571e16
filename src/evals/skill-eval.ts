import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../core/files.ts';
import { prettyJson } from '../core/json.ts';
import type { CaseKind } from '../evalsets/case.ts';
import type {
  CaseInput,
  ConversationCaseInput,
  DirectCaseInput,
  TriggerCaseInput,
} from '../evalsets/form.ts';
import { configPathOf, defaultConfig, saveCases } from '../evalsets/write.ts';
import type { Skill } from '../skills/skill.ts';
import { SkillsState } from '../skills/state.ts';
import type { EvaluateOptions } from './evaluate.ts';
import type { RunReport } from './results.ts';

/**
 * One skill's evalsets. `UnitEval` and `TriggerEval` are each about one kind; this class runs both.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { SkillEval } from 'edd-agent-tools';
 *
 * const report = await new SkillEval('slugify').run({ model: 'offline' });
 * assert.equal(report.status, 'passed');
 * assert.ok(report.summary.skipped > 0); // its trigger queries need a model
 * ```
 */
export class SkillEval {
  readonly skill: Skill;
  protected readonly kind?: CaseKind;

  /** Takes a `Skill`, or the name of one in the current project. */
  constructor(skill: Skill | string) {
    this.skill = typeof skill === 'string' ? new SkillsState().resolve(skill) : skill;
  }

  /** The folder where edd saves this skill's evalsets. */
  get folder(): string {
    return join(this.skill.project.root, 'evalsets', this.skill.name);
  }

  /** Runs the skill's evalsets, wherever they are found, and journals the run. A failed case does not reject. */
  async run(options: Omit<EvaluateOptions, 'targets'> = {}): Promise<RunReport> {
    const { evaluate } = await import('./evaluate.ts');
    const state = new SkillsState(this.skill.project);
    const target = state.find(this.skill.name)?.path === this.skill.path ? this.skill.name : this.skill.path;
    return evaluate(state, { kind: this.kind, ...options, targets: [target] });
  }
}

abstract class KindEval<Input extends CaseInput> extends SkillEval {
  protected abstract override readonly kind: CaseKind;

  get evalsetPath(): string {
    return join(this.folder, `${this.kind}.evalset.json`);
  }

  get configPath(): string {
    return configPathOf(this.evalsetPath);
  }

  defaultConfig(): { threshold_accuracy: number } {
    return defaultConfig(this.kind);
  }

  /** Adds the cases that the evalset lacks, and the default config if there is none. Returns those added. */
  saveCases(cases: readonly Input[]): Input[] {
    const added = saveCases(this.evalsetPath, this.skill.name, cases);
    if (!existsSync(this.configPath)) writeAtomic(this.configPath, prettyJson(this.defaultConfig()));
    return added as Input[];
  }
}

/**
 * A skill's unit cases.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { UnitEval } from 'edd-agent-tools';
 *
 * const unit = new UnitEval('slugify');
 * unit.saveCases([{ id: 'year', input: { text: 'Best of 2026' }, expect: 'best-of-2026' }]);
 * const { summary } = await unit.run({ filter: 'year' });
 * assert.equal(summary.failed, 0);
 * ```
 */
export class UnitEval extends KindEval<DirectCaseInput | ConversationCaseInput> {
  protected readonly kind = 'unit';
}

/**
 * A skill's trigger queries.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { TriggerEval } from 'edd-agent-tools';
 *
 * const triggers = new TriggerEval('slugify');
 * triggers.saveCases([{ id: 'garden', query: 'How do I keep slugs off lettuce?', should_trigger: false }]);
 * const { cases } = await triggers.run({ filter: 'garden', trials: 1 });
 * assert.equal(cases[0]?.trials?.length, 1);
 * ```
 */
export class TriggerEval extends KindEval<TriggerCaseInput> {
  protected readonly kind = 'trigger';
}
