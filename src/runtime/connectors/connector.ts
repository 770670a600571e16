import { resolve } from 'node:path';
import { unescape as unescapeText } from 'node:querystring';
import { EddError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { CONFIG_FILE, envValue, type Project } from '../../core/project.ts';
import { rememberSecret } from '../../core/secrets.ts';
import { didYouMean } from '../../core/text.ts';

export type ConnectorKind = 'mqtt' | 'postgres';

const SCHEMES: Record<string, { kind: ConnectorKind; port: number }> = {
  mqtt: { kind: 'mqtt', port: 1883 },
  mqtts: { kind: 'mqtt', port: 8883 },
  ws: { kind: 'mqtt', port: 80 },
  wss: { kind: 'mqtt', port: 443 },
  postgres: { kind: 'postgres', port: 5432 },
  postgresql: { kind: 'postgres', port: 5432 },
};
const VARIABLE = /\$\{(\w+)\}/g;

/** A broker or database of the project's config. Of its fields, only `name`, `kind` and `address` may be shown. */
export interface Connector {
  name: string;
  kind: ConnectorKind;
  /** `scheme://host:port`, for messages. */
  address: string;
  scheme: string;
  host: string;
  port: number;
  /** With its variables filled in, and so with any password. */
  url: URL;
  username?: string;
  password?: string;
  /** The contents of the PEM files. */
  tls: { ca?: string; cert?: string; key?: string };
}

function invalid(project: Project, name: string, reason: string, hint?: string): EddError {
  const file = resolve(project.root, CONFIG_FILE);
  return new EddError('CONNECTOR_INVALID', `connectors.${name}: ${reason}.`, { file, hint });
}

/** A variable that stands in the user name or password is text there, whatever characters it has. */
function fillIn(template: string, project: Project, name: string): string {
  const loginStart = template.indexOf('://');
  const loginEnd = loginStart < 0 ? -1 : template.lastIndexOf('@');
  return template.replace(VARIABLE, (_, variable: string, offset: number) => {
    const value = envValue(project, variable);
    if (!value) throw invalid(project, name, `${variable} is not set`, 'Set it in the shell or in .env.');
    return offset > loginStart && offset < loginEnd ? encodeURIComponent(value) : value;
  });
}

/** Throws when the connector is unknown, incomplete, or not of the `kind` that is needed. It connects to nothing. */
export function resolveConnector(project: Project, name: string, kind?: ConnectorKind): Connector {
  const connectors = project.config.connectors ?? {};
  const settings = Object.hasOwn(connectors, name) ? connectors[name] : undefined;
  if (!settings) {
    const example = `Add "connectors": {"${name}": {"url": "${kind ?? 'mqtt'}://localhost"}} to ${CONFIG_FILE}.`;
    throw new EddError('UNKNOWN_CONNECTOR', `There is no connector named "${name}".`, {
      hint: didYouMean(name, Object.keys(connectors)) ?? example,
    });
  }
  const text = fillIn(settings.url, project, name).trim();
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const scheme = url?.protocol.slice(0, -1) ?? '';
  const known = Object.hasOwn(SCHEMES, scheme) ? SCHEMES[scheme] : undefined;
  const badEscape = url && /%(?![\da-f]{2})/i.test(`${url.username}:${url.password}`);
  // An @ after the host is the rest of a password that a /, ? or # cut short.
  if (!url?.hostname || !known || badEscape || /^[^=]*@/.test(url.pathname + url.search + url.hash)) {
    const hint = `Write scheme://user:\${PASSWORD}@host:port, with one of ${Object.keys(SCHEMES).join(', ')}.`;
    throw invalid(project, name, 'url is not the address of a broker or a database', hint);
  }
  const [username, password] = [url.username, url.password].map((part) => unescapeText(part) || undefined);
  for (const secret of [password, url.password, url.searchParams.get('password')])
    rememberSecret(secret ?? undefined);
  if (kind && known.kind !== kind)
    throw invalid(project, name, `${kind}:// is needed here, and this is ${scheme}://`);

  const tls: Connector['tls'] = {};
  for (const part of ['ca', 'cert', 'key'] as const) {
    if (settings[part]) tls[part] = readText(resolve(project.root, fillIn(settings[part], project, name)));
  }
  if (!tls.cert !== !tls.key) throw invalid(project, name, 'cert and key go together');
  if ((tls.ca || tls.cert) && (scheme === 'mqtt' || scheme === 'ws'))
    throw invalid(
      project,
      name,
      `it has TLS files, but ${scheme}:// is not encrypted`,
      `Write ${scheme}s://.`,
    );
  const port = Number(url.port) || known.port;
  const address = `${scheme}://${url.hostname}:${port}`;
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return { name, kind: known.kind, address, scheme, host, port, url, username, password, tls };
}
