import { fromProblem } from '../core/errors.ts';
import { openModels } from '../models/open.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { SkillsState } from '../skills/state.ts';
import type { openMcp } from './mcp.ts';
import { readBytes, type ServerContext } from './request.ts';

export interface SkillsRoute {
  /** Verifies and pins the mounted skills. */
  start(): Promise<void>;
  handle(c: ServerContext): Promise<Response>;
  close(): Promise<void>;
}

/** The mounted skills over MCP. With none mounted, its SDK loads only if a client comes. */
export function skillsRoute({ project, report }: Runtime): SkillsRoute {
  let state: SkillsState | undefined;
  let opening: ReturnType<typeof openMcp> | undefined;
  const skills = (): SkillsState => (state ??= new SkillsState(project));
  const open = (): ReturnType<typeof openMcp> =>
    (opening ??= import('./mcp.ts').then(({ openMcp }) =>
      openMcp(skills(), openModels(project, { purpose: 'work' })),
    ));

  return {
    async start() {
      try {
        if (skills().tiered().length > 0)
          for (const problem of (await open()).problems) report(fromProblem(problem));
      } catch (error) {
        report(error);
      }
    },
    async handle(c) {
      const { url, method, headers, signal } = c.req.raw;
      const body = method === 'POST' ? new Uint8Array(await readBytes(c.env.incoming)) : undefined;
      return (await open()).fetch(new Request(url, { method, headers, body, signal }));
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}
