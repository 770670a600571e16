import { EddError } from '../core/errors.ts';
import type { Env } from '../core/project.ts';

/** The proxy that the shell names for an https endpoint, unless `NO_PROXY` exempts its host. */
export function proxyFor(url: string, shell: Env): string | undefined {
  const { protocol, host, hostname } = new URL(url);
  const named = (shell.https_proxy || shell.HTTPS_PROXY)?.trim();
  if (!named || protocol !== 'https:') return undefined;
  const isExempt = (shell.no_proxy || shell.NO_PROXY || '')
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const domain = entry.replace(/^\*?\.?/, '.');
      return entry === '*' || `.${hostname}`.endsWith(domain) || `.${host}`.endsWith(domain);
    });
  if (isExempt) return undefined;
  const proxy = named.includes('://') ? named : `http://${named}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return proxy;
  throw new EddError('MODEL_ENDPOINT_INVALID', 'HTTPS_PROXY is not an http or https URL.', {
    hint: 'Write one such as http://proxy.example.com:3128.',
  });
}
