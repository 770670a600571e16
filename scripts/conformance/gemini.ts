import { basename, join } from 'node:path';
import { codeOf, messageOf } from '../../src/core/errors.ts';
import { readText } from '../../src/core/files.ts';
import { loadProject } from '../../src/core/project.ts';
import { walkFiles } from '../../src/core/walk.ts';
import { type ModelReply, userMessage } from '../../src/models/model.ts';
import { openModels } from '../../src/models/open.ts';
import { startModelServer } from '../../test/support/model-server/index.ts';

/** What a body must lead to, told from its file's name alone. The first match holds. */
const ERRORS: [RegExp, string][] = [
  [/api-key|api-not-enabled/, 'BAD_API_KEY'],
  [/unknown-model|\.404\./, 'MODEL_UNKNOWN'],
  [/quota-exceeded/, 'MODEL_QUOTA'],
  [/user-location/, 'MODEL_REJECTED'],
  [/max_tokens/, 'MODEL_CUT_OFF'],
  [/failure|safety_settings/, 'MODEL_NO_ANSWER'],
];

interface Body {
  error?: { code: number };
  candidates?: {
    content?: { parts?: { text?: string; thought?: boolean; functionCall?: { name: string } }[] };
  }[];
  usageMetadata?: { totalTokenCount?: number };
}

/** edd does not stream, so a stream is checked as the one reply that its chunks add up to. */
function readBody(file: string): Body {
  const text = readText(file);
  if (file.endsWith('.json')) return JSON.parse(text);
  const chunks: Body[] = [...text.matchAll(/^data: (.*)$/gm)].map((match) => JSON.parse(match[1] as string));
  const last = chunks.at(-1) ?? {};
  const parts = chunks.flatMap((chunk) => chunk.candidates?.[0]?.content?.parts ?? []);
  return { ...last, candidates: last.candidates?.map((candidate) => ({ ...candidate, content: { parts } })) };
}

function faultsOf({ message, usage, sources }: ModelReply, body: Body): string[] {
  const parts = body.candidates?.[0]?.content?.parts ?? [];
  const total = body.usageMetadata?.totalTokenCount;
  const holds = {
    text: parts.every(({ text, thought }) => !text || message.text.includes(text) === !thought),
    calls:
      message.calls.map(({ name }) => name).join() ===
      parts.flatMap((part) => part.functionCall?.name ?? []).join(),
    tokens: total === undefined || usage.input_tokens + usage.output_tokens === total,
    sources: /"web":\{[^}]*"uri"/.test(JSON.stringify(body)) === (sources !== undefined),
    signatures: (JSON.stringify(body).match(/"thoughtSignature":"[^"]+"/g) ?? []).every((signature) =>
      JSON.stringify(message.native).includes(signature),
    ),
  };
  return Object.entries(holds).flatMap(([name, ok]) => (ok ? [] : `wrong ${name}`));
}

/** Serves each recorded body under `gemini/` to the real SDK and edd's adapter. */
export default async function checkGemini(
  corpusFolder: string,
): Promise<{ checked: number; failures: string[] }> {
  const folder = join(corpusFolder, 'gemini');
  const files = walkFiles(folder).filter((file) => !basename(file).startsWith('LICENSE'));
  let body: Body = {};
  const server = await startModelServer({
    respond: () => ({ raw: { status: body.error?.code ?? 200, body } }),
  });
  const project = { ...loadProject(folder), config: {}, env: { shell: server.env, file: {} } };
  const failures: string[] = [];
  try {
    for (const file of files) {
      body = readBody(join(folder, file));
      const expected = ERRORS.find(([name]) => name.test(basename(file)))?.[1];
      const model = `${file.includes('vertexai') ? 'google-vertex' : 'google-gla'}:gemini-3.8-flash`;
      const faults = await openModels(project, { model, purpose: 'work', maxRetries: 0 })
        .get()
        .generate({ messages: [userMessage(file)] })
        .then(
          (reply) => (expected ? [`answered, but should be ${expected}`] : faultsOf(reply, body)),
          (error: unknown) => (expected && codeOf(error) === expected ? [] : [messageOf(error)]),
        );
      failures.push(...faults.map((fault) => `${file}: ${fault}`));
    }
  } finally {
    await server.close();
  }
  return { checked: files.length, failures };
}
