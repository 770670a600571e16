// The token comes in the link's hash, leaves the address bar at once, and lasts as long as the tab.
import { effect, signal } from '@preact/signals';

const KEY = 'edd-token';

export const token = signal(sessionStorage.getItem(KEY) ?? '');

/** The token in a link that `edd serve` printed. */
export function tokenIn(link: string): string | undefined {
  const written = /#token=(.+)/.exec(link)?.[1];
  return written && (new URLSearchParams(`token=${written.replaceAll('+', '%2B')}`).get('token') as string);
}

function takeFromAddress(): void {
  const given = tokenIn(location.hash);
  if (!given) return;
  token.value = given;
  history.replaceState(null, '', '#/');
}

takeFromAddress();
addEventListener('hashchange', takeFromAddress);

// A link opened in a new tab has no token, so the tab asks those that are open.
const tabs = new BroadcastChannel(KEY);
tabs.onmessage = ({ data }: MessageEvent<string>): void => {
  if (data) token.value ||= data;
  else if (token.value) tabs.postMessage(token.value);
};
effect(() => {
  sessionStorage.setItem(KEY, token.value);
  tabs.postMessage(token.value);
});
