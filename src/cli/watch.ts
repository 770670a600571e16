import { formatPlace } from '../core/places.ts';
import { truncate } from '../core/text.ts';
import type { Evaluator } from '../evals/evaluator.ts';
import type { Plan } from '../evals/plan.ts';
import { type WatchOptions, watchEvals } from '../evals/watch.ts';
import type { SkillsState } from '../skills/state.ts';
import { reportFailure } from './failure.ts';
import { colors, EXIT, print } from './output.ts';

export async function watch(
  state: SkillsState,
  options: Pick<WatchOptions, 'selection' | 'evaluator' | 'signal'>,
  run: (plan: Plan, evaluator: Evaluator) => Promise<void>,
): Promise<void> {
  const onIdle = (): void => print(colors.dim('Watching for edits. Ctrl-C stops.'));
  await watchEvals(state, {
    ...options,
    onIdle,
    run(plan, evaluator, edited) {
      if (edited.length > 0)
        print(
          `\n${colors.bold('Edited')} ${truncate(edited.map((file) => formatPlace({ file })).join(', '), 200)}`,
        );
      return run(plan, evaluator);
    },
    onError(error) {
      reportFailure(error, false);
      onIdle();
    },
  });
  process.exitCode = EXIT.interrupted;
}
