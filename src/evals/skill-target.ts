import type { Listing } from '../agents/catalogue.ts';
import { recorded, runTurn, type Tool } from '../agents/loop.ts';
import { skillTools } from '../agents/skill-tools.ts';
import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { locatedMessage } from '../core/places.ts';
import { loadProject, type Project } from '../core/project.ts';
import { truncate } from '../core/text.ts';
import type { Mock } from '../evalsets/case.ts';
import { type Message, userMessage } from '../models/model.ts';
import type { SkillRunner } from '../skills/runner.ts';
import { caseSettings } from './case-setting.ts';
import { mockedTools, mockResult, requireMock } from './mocks.ts';
import type { Target } from './target.ts';

/** A large catalogue makes a long prompt, which every case would otherwise store. */
const MAX_RECORDED_PROMPT = 4000;
/** Arguments that the skill refused are the model's mistake, which it may put right. */
const REFUSED_ARGUMENTS = new Set(['INVALID_INPUT', 'UNKNOWN_PARAMETER']);

function unlessMocked(tool: Tool, mocks: readonly Mock[]): Tool {
  return {
    ...tool,
    run: async (args, signal) => mockResult(mocks, tool.name, args) ?? tool.run(args, signal),
  };
}

/** The plain agent that `prompt` cases talk to: a neutral system prompt, the catalogue, and a case's workspace. */
export function skillTarget(
  catalogue: readonly Listing[],
  underTest: string | null,
  runner: SkillRunner,
  project: Project = catalogue[0]?.skill.project ?? loadProject(),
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
        if (name === underTest && !REFUSED_ARGUMENTS.has(result.error.code))
          error ??= locatedMessage(result.error);
        throw result.error;
      }

      const skills = skillTools(setting.catalogue, callSkill);
      const others = setting.tools.filter(({ name }) => !skills.some((skill) => skill.name === name));
      const own = [...skills, ...others.map((tool) => unlessMocked(tool, testCase.mocks))];
      const tools: Tool[] = [...own, ...mockedTools(testCase.mocks, own)];
      record({ type: 'tools_resolved', tools: tools.map(({ name }) => name) });
      record({ type: 'system_init', prompt: truncate(system, MAX_RECORDED_PROMPT) });
      return {
        async send(prompt) {
          messages.push(userMessage(prompt));
          const turn = await runTurn({ model: models(), system, messages, tools, record, signal, maxSteps });
          messages.push(...turn.messages);
          const calls = turn.results.map(({ call, text }) => ({
            name: call.name,
            args: call.args,
            result: text,
          }));
          return { prompt, reply: turn.reply, calls, intermediate: turn.intermediate };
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
