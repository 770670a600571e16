// Throwaway mosquitto and PostgreSQL servers on loopback. Each runs until its `close` is called.
import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';

export interface Service {
  /** With the credentials, if there are any. */
  url: string;
  port: number;
  /** What the server has printed. */
  log(): string;
  /** Ends the server and keeps its data. SIGKILL is a crash. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Starts it again, on the same port. */
  start(): Promise<void>;
  restart(): Promise<void>;
  /** Ends the server and removes its data. */
  close(): Promise<void>;
}

export interface BrokerOptions {
  credentials?: { username: string; password: string };
  /** With `mutual`, the broker also wants the client's certificate. */
  tls?: boolean | 'mutual';
  /** Keeps sessions and queued messages across an orderly restart. */
  persistence?: boolean;
  /** The lines of an ACL file. */
  acl?: string[];
  /** More lines for mosquitto.conf. */
  config?: string[];
}

/** PEM files. The certificate signs itself, and serves both ends. */
export type TlsFiles = { ca: string; cert: string; key: string };

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function makeCertificate(folder: string, options: SpawnOptions = {}): TlsFiles {
  const [cert, key] = [join(folder, 'server.crt'), join(folder, 'server.key')];
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1,DNS:localhost'];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', cert], {
    ...options,
    stdio: 'pipe',
  });
  return { ca: cert, cert, key };
}

async function supervise(
  { url, port, folder }: { url: string; port: number; folder: string },
  launch: () => ChildProcess,
  ready: RegExp,
  stopSignal: NodeJS.Signals,
): Promise<Service> {
  let child: ChildProcess | undefined;
  let log = '';
  const abandon = () => child?.kill(stopSignal);
  process.once('exit', abandon);

  function start() {
    const from = log.length;
    const started = launch();
    child = started;
    return new Promise<void>((resolve, reject) => {
      let waiting = true;
      started.stderr?.on('data', (chunk) => {
        log += chunk;
        if (!waiting || !ready.test(log.slice(from))) return;
        waiting = false;
        resolve();
      });
      started.on('error', reject).on('close', () => reject(new Error(`The server ended:\n${log}`)));
    });
  }
  async function stop(signal = stopSignal) {
    if (!child || child.exitCode !== null || child.signalCode) return;
    child.kill(signal);
    await once(child, 'exit');
  }
  async function close() {
    await stop();
    process.off('exit', abandon);
    rmSync(folder, { recursive: true, force: true });
  }
  await start();
  return { url, port, log: () => log, start, stop, restart: () => stop().then(start), close };
}

export async function startBroker(options: BrokerOptions = {}): Promise<Service & { tls?: TlsFiles }> {
  const { credentials, persistence, acl, config = [] } = options;
  const folder = mkdtempSync(join(tmpdir(), 'edd-broker-'));
  const tls = options.tls ? makeCertificate(folder) : undefined;
  const lines = [`user ${userInfo().username}`, `allow_anonymous ${!credentials}`];
  // By default mosquitto drops all but 1,000 of the messages that wait for a client.
  lines.push('max_queued_messages 0', 'set_tcp_nodelay true');
  if (persistence) lines.push('persistence true', `persistence_location ${folder}/`);
  if (credentials) {
    const file = join(folder, 'passwords');
    execFileSync('mosquitto_passwd', ['-c', '-b', file, credentials.username, credentials.password]);
    lines.push(`password_file ${file}`);
  }
  if (acl) {
    writeFileSync(join(folder, 'acl'), `${acl.join('\n')}\n`, { mode: 0o600 });
    lines.push(`acl_file ${join(folder, 'acl')}`);
  }
  const port = await freePort();
  lines.push(`listener ${port} 127.0.0.1`);
  if (tls) lines.push(`cafile ${tls.ca}`, `certfile ${tls.cert}`, `keyfile ${tls.key}`);
  if (options.tls === 'mutual') lines.push('require_certificate true');
  const file = join(folder, 'mosquitto.conf');
  writeFileSync(file, `${[...lines, ...config].join('\n')}\n`);

  const login = credentials
    ? `${encodeURIComponent(credentials.username)}:${encodeURIComponent(credentials.password)}@`
    : '';
  const url = `${tls ? 'mqtts' : 'mqtt'}://${login}127.0.0.1:${port}`;
  const program = existsSync('/usr/sbin/mosquitto') ? '/usr/sbin/mosquitto' : 'mosquitto';
  const launch = () => spawn(program, ['-c', file], { stdio: ['ignore', 'ignore', 'pipe'] });
  return { ...(await supervise({ url, port, folder }, launch, /version \S+ running/, 'SIGTERM')), tls };
}

/** Debian keeps the server's programs off the PATH. */
function postgresProgram(name: string): string {
  const home = '/usr/lib/postgresql';
  const newest = existsSync(home) && Math.max(...readdirSync(home).map(Number));
  return newest ? join(home, String(newest), 'bin', name) : name;
}

/** Its user is a superuser, and has a password. */
export async function startPostgres(options: { tls?: boolean } = {}): Promise<Service & { tls?: TlsFiles }> {
  const folder = mkdtempSync(join(tmpdir(), 'edd-postgres-'));
  const password = 'throwaway-password';
  const owner: SpawnOptions = { cwd: folder };
  // PostgreSQL refuses to run as root.
  if (process.getuid?.() === 0) {
    const id = (flag: string) => Number(execFileSync('id', [flag, 'postgres']));
    Object.assign(owner, { uid: id('-u'), gid: id('-g') });
    chownSync(folder, id('-u'), id('-g'));
  }
  const data = join(folder, 'data');
  writeFileSync(join(folder, 'password'), password, { mode: 0o644 });
  const init = '-U edd -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync'.split(' ');
  execFileSync(postgresProgram('initdb'), ['-D', data, ...init], { ...owner, stdio: 'pipe' });
  const tls = options.tls ? makeCertificate(data, owner) : undefined;

  // Picked last: in the seconds that initdb takes, another test could have been given the same one.
  const port = await freePort();
  const args = ['-D', data, '-h', '127.0.0.1', '-p', String(port), '-k', '', ...(tls ? ['-l'] : [])];
  const launch = () =>
    spawn(postgresProgram('postgres'), args, { ...owner, stdio: ['ignore', 'ignore', 'pipe'] });
  const url = `postgres://edd:${password}@127.0.0.1:${port}/postgres`;
  // SIGINT is PostgreSQL's fast shutdown.
  return {
    ...(await supervise({ url, port, folder }, launch, /ready to accept connections/, 'SIGINT')),
    tls,
  };
}
