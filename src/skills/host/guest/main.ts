import { type MessagePort, parentPort } from 'node:worker_threads';
import { serveParent } from './serve.ts';

const port = parentPort as MessagePort;
port.on(
  'message',
  serveParent((message) => port.postMessage(message)),
);
