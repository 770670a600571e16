import type { Listing } from '../agents/catalogue.ts';
import { recorded, recordedPrompt, runTurn, type Tool } from '../agents/loop.ts';
import { skillTools } from '../agents/skill-tools.ts';
import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { locatedMessage } from '../core/places.ts';
import type { Project } from '../core/project.ts';
import { nearest } from '../core/text.ts';
import type { ConversationCase, Mock } from '../evalsets/case.ts';
import { type Message, userMessage } from '../models/model.ts';
import { REFUSED_INPUT } from '../skills/contract.ts';
import type { SkillRunner } from '../skills/runner.ts';
import { caseSettings } from './case-setting.ts';
import { mockedTools, mockResult, requireMock, sameTool } from './mocks.ts';
import type { Target } from './target.ts';

function unlessMocked(tool: Tool, mocks: readonly Mock[]): Tool {
  return {
    ...tool,
    run: async (args, signal) => mockResult(mocks, tool.name, args) ?? tool.run(args, signal),
  };
}

function expectedTools({ checks, turns, metrics }: ConversationCase): string[] {
  const checked = [...checks, ...turns.flatMap((turn) => turn.checks)].flatMap((check) =>
    check.type === 'tools' ? check.calls : [],
  );
  const scored = metrics.some(({ type, threshold }) => type === 'trajectory' && threshold > 0);
  return [...checked, ...(scored ? turns.flatMap(({ expectedCalls = [] }) => expectedCalls) : [])].map(
    ({ name }) => name,
  );
}

/** No model could pass such a case, so failing it would say nothing of the skill. */
function notOffered(tool: string, offered: readonly Tool[]): EddError {
  const meant = nearest(
    tool,
    offered.map(({ name }) => name),
  );
  return new EddError(
    'TOOL_NOT_OFFERED',
    `The case expects a call to ${tool}, which the agent does not have.`,
    {
      incomplete: true,
      hint: meant
        ? `Did you mean "${meant}"?`
        : 'Give the case a mock of it, or run it on the agent that has it, with --agent.',
    },
  );
}

/** The plain agent that `prompt` cases talk to: a neutral system prompt, the catalogue, and a case's workspace. */
export function skillTarget(
  catalogue: readonly Listing[],
  underTest: string | null,
  runner: SkillRunner,
  project: Project,
): Target {
  const settingOf = caseSettings(catalogue, underTest, project);
  return {
    usesModel: true,
    async start(testCase, { models, record, signal }) {
      const setting = settingOf(testCase);
      const { system, workspace, maxSteps } = setting;
      const messages: Message[] = [];
      let state = testCase.state;
      let error: string | undefined;

      async function callSkill(
        { skill, name, metadata, broken }: Listing,
        args: JsonObject,
      ): Promise<string> {
        if (broken) throw new EddError('SKILL_BROKEN', `${name} could not be loaded.`);
        if (metadata?.sideEffects !== false) return requireMock(testCase.mocks, name, args);
        const mock = mockResult(testCase.mocks, name, args);
        if (mock !== undefined) return mock;
        const result = await runner.run(skill, args, {
          state,
          signal,
          models: (id) => recorded(models(id), record),
          onLog: (text) => record({ type: 'log', text }),
        });
        state = result.state;
        if (!result.error) return result.output;
        // Arguments that the skill refused are the model's mistake, which it may put right.
        if (name === underTest && !REFUSED_INPUT.has(result.error.code))
          error ??= locatedMessage(result.error);
        throw result.error;
      }

      const skills = skillTools(setting.catalogue, callSkill);
      const others = setting.tools.filter(({ name }) => !skills.some((skill) => skill.name === name));
      const own = [...skills, ...others.map((tool) => unlessMocked(tool, testCase.mocks))];
      const tools: Tool[] = [...own, ...mockedTools(testCase.mocks, own)];
      const expected = expectedTools(testCase);
      const missing = expected.find((wanted) => !tools.some(({ name }) => sameTool(name, wanted)));
      if (missing !== undefined) {
        workspace?.close();
        throw notOffered(missing, tools);
      }
      record({ type: 'tools_resolved', tools: tools.map(({ name }) => name) });
      record({ type: 'system_init', prompt: recordedPrompt(system) });
      return {
        async send(prompt) {
          messages.push(userMessage(prompt));
          const turn = await runTurn({ model: models(), system, messages, tools, record, signal, maxSteps });
          messages.push(...turn.messages);
          const calls = turn.results.map(({ call, text }) => ({
            name: expected.find((wanted) => sameTool(wanted, call.name)) ?? call.name,
            args: call.args,
            result: text,
          }));
          return { prompt, reply: turn.reply, calls, intermediate: turn.intermediate, state };
        },
        async end() {
          try {
            return { state, error, files: workspace?.changes(), agent: { instructions: system, tools } };
          } finally {
            workspace?.close();
          }
        },
      };
    },
  };
}
