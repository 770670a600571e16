import { fromProblem, type Problem } from '../../core/errors.ts';
import { toFailure } from '../../runtime/events.ts';
import type { WireFailure } from '../../runtime/wire.ts';

export function shownProblem(problem: Problem): WireFailure {
  return toFailure(fromProblem(problem));
}
