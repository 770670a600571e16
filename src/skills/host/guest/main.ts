import { writeFileSync } from 'node:fs';
import { parentPort as port } from 'node:worker_threads';
import { serveParent } from './serve.ts';

if (port) {
  const thread = port;
  thread.on(
    'message',
    serveParent((message) => thread.postMessage(message)),
  );
} else {
  const [{ Socket }, { createInterface }] = await Promise.all([import('node:net'), import('node:readline')]);
  // The other end is sandbox/guest-process.ts. Writes block, so a result is out before the next call can hang.
  const receive = serveParent((message) => writeFileSync(4, `${JSON.stringify(message)}\n`));
  createInterface({ input: new Socket({ fd: 3, writable: false }) })
    .on('line', (line) => receive(JSON.parse(line)))
    .on('close', () => process.kill(process.pid, 'SIGKILL'));
}
