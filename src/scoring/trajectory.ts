import type { JsonObject } from '../core/json.ts';
import { describeDifference, findDifference } from './json-difference.ts';
import type { ExpectedCall, TrajectoryMatch } from './types.ts';

interface Call {
  name: string;
  args: JsonObject;
}

type Matcher = (expected: readonly ExpectedCall[], actual: readonly Call[]) => string | undefined;

/** How a call's arguments differ from what was expected of them. */
function argumentFault(expected: ExpectedCall, call: Call): string | undefined {
  const difference = expected.args && findDifference(expected.args, call.args, 'matchers');
  return difference && describeDifference(difference, 'the arguments');
}

function fits(expected: ExpectedCall, call: Call): boolean {
  return expected.name === call.name && !argumentFault(expected, call);
}

/** Why none of the calls that are `free` fits `expected`. */
function explainAbsence(
  expected: ExpectedCall,
  actual: readonly Call[],
  free: (at: number) => boolean,
): string {
  const { name } = expected;
  const at = actual.findIndex((call, index) => call.name === name && free(index));
  if (at >= 0) return `Call ${at + 1}, ${name}: ${argumentFault(expected, actual[at] as Call)}.`;
  return actual.some((call) => call.name === name)
    ? `${name} was called fewer times than expected.`
    : `${name} was never called.`;
}

const exact: Matcher = (expected, actual) => {
  for (const [at, wanted] of expected.entries()) {
    const call = actual[at];
    if (!call) return explainAbsence(wanted, actual, () => false);
    if (call.name !== wanted.name) return `Call ${at + 1} is ${call.name}, expected ${wanted.name}.`;
    if (!fits(wanted, call)) return explainAbsence(wanted, actual, (index) => index === at);
  }
  const surplus = actual[expected.length];
  return surplus && `Call ${expected.length + 1}, ${surplus.name}, was not expected.`;
};

/** Gives each expected call a call of its own. With matchers, the first that fits may be another's only one. */
const anyOrder: Matcher = (expected, actual) => {
  const owners = new Map<number, ExpectedCall>();
  const place = (wanted: ExpectedCall, tried: Set<number>): boolean => {
    const canVacate = (at: number): boolean => place(owners.get(at) as ExpectedCall, tried.add(at));
    let at = actual.findIndex((call, index) => !owners.has(index) && fits(wanted, call));
    if (at < 0)
      at = actual.findIndex((call, index) => !tried.has(index) && fits(wanted, call) && canVacate(index));
    if (at >= 0) owners.set(at, wanted);
    return at >= 0;
  };
  const unplaced = expected.find((wanted) => !place(wanted, new Set()));
  return unplaced && explainAbsence(unplaced, actual, (index) => !owners.has(index));
};

const inOrder: Matcher = (expected, actual) => {
  let next = 0;
  for (const call of actual) if (next < expected.length && fits(expected[next] as ExpectedCall, call)) next++;
  if (next === expected.length) return undefined;
  return (
    anyOrder(expected, actual) ??
    `The calls are out of order: expected ${expected[next]?.name} after ${expected[next - 1]?.name}.`
  );
};

const MATCHERS: Record<TrajectoryMatch, Matcher> = { exact, in_order: inOrder, any_order: anyOrder };

/** Says which call or argument is not as expected, or gives undefined when the calls match. */
export function trajectoryFault(
  expected: readonly ExpectedCall[],
  actual: readonly Call[],
  { match, ignoreArgs }: { match: TrajectoryMatch; ignoreArgs: boolean },
): string | undefined {
  const wanted = ignoreArgs ? expected.map(({ name }) => ({ name })) : expected;
  return MATCHERS[expected.length === 0 ? 'exact' : match](wanted, actual);
}
