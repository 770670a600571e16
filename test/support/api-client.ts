// A client of `edd serve`, on node:http, which is light enough to load a server with and can send any header.
import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import type { SessionEvent } from '../../src/runtime/wire.ts';

export const TOKEN = 'token-of-the-tests';

export interface Frame<Data = SessionEvent> {
  id?: number;
  event?: string;
  data: Data;
}

/** Each complete message of an event stream. */
export async function* frames(response: IncomingMessage): AsyncGenerator<Frame> {
  let rest = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const blocks = (rest + chunk).split('\n\n');
    rest = blocks.pop() as string;
    for (const block of blocks) {
      const field = (name: string) => new RegExp(`(?:^|\n)${name}: ([^\n]*)`).exec(block)?.[1];
      const [id, event, data] = [field('id'), field('event'), field('data')];
      if (data) yield { id: id ? Number(id) : undefined, event, data: JSON.parse(data) };
    }
  }
}

export function apiClient(url: string) {
  const agent = new Agent({ keepAlive: true });
  const { hostname, port } = new URL(url);

  /** A body that is no string or buffer is sent as JSON. */
  async function open(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const sent = request({
      hostname,
      port,
      path,
      method,
      agent,
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
    });
    sent
      .on('error', () => {})
      .end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    return (await once(sent, 'response'))[0] as IncomingMessage;
  }

  async function call(...args: Parameters<typeof open>) {
    const response = await open(...args);
    const text = Buffer.concat(await response.toArray()).toString();
    const isJson = response.headers['content-type']?.includes('json');
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  const get = async (path: string) => (await call('GET', `/api${path}`)).body;
  const post = (name: string, session: string, message: unknown) =>
    open('POST', `/api/agents/${name}/sessions/${encodeURIComponent(session)}/messages`, { message });

  /** Sends a message, and gives the events of its run. */
  async function say(...args: Parameters<typeof post>) {
    const response = await post(...args);
    if (response.statusCode !== 200) throw new Error(`${response.statusCode} ${await response.toArray()}`);
    const events: SessionEvent[] = [];
    for await (const { data } of frames(response)) events.push(data);
    return events;
  }

  /** Every page of a list. */
  async function all(path: string, list: 'events' | 'runs' | 'sessions') {
    const items = [];
    for (let cursor = ''; ; ) {
      const page = await get(`${path}${path.includes('?') ? '&' : '?'}limit=1000${cursor}`);
      items.push(...page[list]);
      if (page.next === null) return items;
      cursor = `&${list === 'events' ? 'after' : 'before'}=${page.next}`;
    }
  }

  return {
    url,
    open,
    call,
    get,
    post,
    say,
    all,
    /** The data of the event that ends the run. */
    ask: async (...args: Parameters<typeof post>) => (await say(...args)).at(-1)?.data,
    watch: (path: string, headers = {}) =>
      open('GET', `/api${path}`, undefined, { accept: 'text/event-stream', ...headers }),
  };
}
