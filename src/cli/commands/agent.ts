import type { Command } from 'commander';

/** Files in agent/. Each exports `define`, which adds its subcommands. */
const PARTS = ['list', 'run', 'new', 'manage'];

export async function define(command: Command): Promise<void> {
  const parts: { define(agent: Command): void | Promise<void> }[] = await Promise.all(
    PARTS.map((name) => import(`./agent/${name}.ts`)),
  );
  for (const part of parts) await part.define(command);
}
