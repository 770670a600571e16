import type { Bench, Job } from '../bench.ts';
import { evalite } from './evalite.ts';
import type { PeerName } from './install.ts';
import type { Peer } from './peer.ts';
import { promptfoo } from './promptfoo.ts';

const PEERS: Record<PeerName, Peer> = {
  promptfoo,
  evalite: evalite('evalite'),
  'evalite-beta': evalite('evalite-beta'),
};

/** The job of each peer that has one, and none without `--peers`. */
export function peerJobs(bench: Bench, jobOf: (peer: Peer) => Job | undefined): Record<string, Job> {
  const jobs = bench.peers ? Object.entries(PEERS).map(([name, peer]) => [name, jobOf(peer)]) : [];
  return Object.fromEntries(jobs.filter(([, job]) => job));
}
