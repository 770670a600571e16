// Sessions and runs.
import { Hono } from 'hono';
import * as z from 'zod';
import { EddError } from '../core/errors.ts';
import type { Json } from '../core/json.ts';
import { timelineOf } from '../runtime/events.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { MAX_PAGE } from '../runtime/store/events.ts';
import type { SessionEvent } from '../runtime/wire.ts';
import { sendJson } from './failure.ts';
import { parseInput, readBody, readQuery, type ServerContext, type ServerEnv } from './request.ts';
import { requireRoomToWatch, type SseMessage, sendEvents } from './sse.ts';

const Id = z
  .string()
  .regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, 'expected up to 200 characters, and no control character');
const whole = (min: number, max: number) =>
  z.string().regex(/^\d+$/, 'expected a whole number').transform(Number).pipe(z.number().min(min).max(max));
const Seq = whole(0, 2 ** 31 - 1);
const limit = whole(1, MAX_PAGE).optional();
const Message = z.strictObject({ message: z.custom<Json>((value) => value !== undefined, 'is required') });
const EventsQuery = z.strictObject({ after: Seq.default(0), limit });
const PageQuery = z.strictObject({ before: Id.optional(), limit });
const RunsQuery = PageQuery.extend({
  status: z.enum(['queued', 'running', 'success', 'failed', 'timeout', 'cancelled']).optional(),
});

const idOf = (c: ServerContext): string => parseInput(Id, c.req.param('id'), 'The id');
const wantsStream = (c: ServerContext): boolean =>
  c.req.header('accept')?.toLowerCase().includes('text/event-stream') ?? false;
const asMessage = (event: SessionEvent): SseMessage => ({ id: event.seq, data: event });

function lastEventId(c: ServerContext): number | undefined {
  return parseInput(Seq.optional(), c.req.header('last-event-id') || undefined, 'Last-Event-ID');
}

/** An SSE client reconnects by repeating its request, which here would run the message twice. */
function refuseReconnection(c: ServerContext): void {
  if (lastEventId(c) === undefined) return;
  throw new EddError('BAD_REQUEST', 'A message with Last-Event-ID is a repeat, so it was not sent again.', {
    hint: "Resume with GET on the session's /events. For a new message, leave the header out.",
  });
}

export function runRoutes({ roster, messages }: Runtime): Hono<ServerEnv> {
  const agentOf = (c: ServerContext): ReturnType<typeof roster.get> =>
    roster.get(c.req.param('agent') as string);

  return new Hono<ServerEnv>()
    .post('/agents/:agent/sessions/:id/messages', async (c) => {
      const [agent, session] = [agentOf(c), idOf(c)];
      const { message } = await readBody(c, Message);
      refuseReconnection(c);
      const following = await messages.send(agent, session, message);
      return sendEvents(c, following, asMessage, { 'x-run-id': following.run });
    })
    .get('/agents/:agent/sessions/:id/events', async (c) => {
      const [agent, session, query] = [agentOf(c), idOf(c), readQuery(c, EventsQuery)];
      if (!wantsStream(c)) return sendJson(c, await agent.history.events(session, query.after, query.limit));
      requireRoomToWatch();
      return sendEvents(c, messages.followSession(agent, session, lastEventId(c) ?? query.after), asMessage);
    })
    .get('/agents/:agent/sessions', async (c) =>
      sendJson(c, await agentOf(c).history.sessions(readQuery(c, PageQuery))),
    )
    .get('/agents/:agent/runs', async (c) =>
      sendJson(c, await agentOf(c).history.runs(readQuery(c, RunsQuery))),
    )
    .get('/agents/:agent/runs/:id', async (c) => {
      if (!wantsStream(c)) return sendJson(c, await agentOf(c).history.run(idOf(c)));
      requireRoomToWatch();
      const following = await messages.followRun(agentOf(c), idOf(c), lastEventId(c));
      // An EventSource reconnects whenever a stream ends, until it gets a 204.
      if (!following) return c.body(null, 204);
      return sendEvents(c, following, (event) => ({ id: event.seq, data: timelineOf([event]) }));
    })
    .post('/agents/:agent/runs/:id/cancel', async (c) =>
      sendJson(c, await messages.cancel(agentOf(c), idOf(c))),
    );
}
