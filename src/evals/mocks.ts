import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '../agents/loop.ts';
import { groupBy } from '../core/collections.ts';
import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Mock } from '../evalsets/case.ts';

/** The Python library calls `my-skill` as `my_skill`. */
export function sameTool(a: string, b: string): boolean {
  return a.replaceAll('_', '-') === b.replaceAll('_', '-');
}

/** The result recorded for these arguments, or else one for any arguments, or else the tool's first. */
export function mockResult(mocks: readonly Mock[], tool: string, args: JsonObject): string | undefined {
  const own = mocks.filter((mock) => sameTool(mock.tool, tool));
  return (own.find((mock) => isDeepStrictEqual(mock.args, args)) ?? own.find((mock) => !mock.args) ?? own[0])
    ?.result;
}

/** For a tool that an eval must not really run. Without a mock, the case has no verdict. */
export function requireMock(mocks: readonly Mock[], tool: string, args: JsonObject): string {
  const result = mockResult(mocks, tool, args);
  if (result !== undefined) return result;
  throw new EddError(
    'MOCK_NEEDED',
    `The model called ${tool}, which may have side effects, so it was not run.`,
    {
      incomplete: true,
      hint: `Add "mock": {${JSON.stringify(tool)}: "<its result>"} to the case or, if it is a skill that changes nothing, declare so: sideEffects in SKILL_METADATA, or side_effects in design.json.`,
    },
  );
}

/** Tools that exist only as a case's recorded results. Their parameters are those of the recorded calls. */
export function mockedTools(mocks: readonly Mock[], existing: readonly Tool[]): Tool[] {
  const foreign = mocks.filter(({ tool }) => !existing.some(({ name }) => sameTool(name, tool)));
  return [...groupBy(foreign, ({ tool }) => tool)].map(([name, own]) => ({
    name,
    description: name,
    parameters: {
      type: 'object',
      properties: Object.fromEntries(
        own.flatMap(({ args = {} }) => Object.keys(args).map((key) => [key, {}])),
      ),
    },
    run: async (args) => requireMock(own, name, args),
  }));
}
