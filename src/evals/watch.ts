import { join } from 'node:path';
import { hashListing, listSkills } from '../agents/catalogue.ts';
import { isFile } from '../core/files.ts';
import { portablePath } from '../core/paths.ts';
import { liesIn, ownFiles } from '../skills/fingerprint.ts';
import type { Host } from '../skills/host/host.ts';
import { localHost } from '../skills/host/local.ts';
import { codeFilesOf } from '../skills/runner.ts';
import { SkillsState } from '../skills/state.ts';
import { type Evaluator, type EvaluatorOptions, withEvaluator } from './evaluator.ts';
import { watchFiles } from './file-watch.ts';
import { type Plan, planEval, refuseErrors, type Selection } from './plan.ts';
import { evalsetFiles, projectWideFiles, touchedBy } from './touched.ts';

export interface WatchOptions {
  selection: Selection;
  evaluator: EvaluatorOptions;
  signal: AbortSignal;
  /** Runs a plan. `edited` is empty the first time. */
  run(plan: Plan, evaluator: Evaluator, edited: string[]): Promise<void>;
  /** A round could not be run, as when a file is saved half written. Watching goes on. */
  onError(error: unknown): void;
  onIdle(): void;
}

/** Runs a selection, then after each edit the cases that it touches, until `signal` aborts. */
export async function watchEvals(first: SkillsState, options: WatchOptions): Promise<void> {
  const { selection, signal } = options;
  const { root } = first.project;
  const files = watchFiles(root, signal);
  let listings: Map<string, string> | undefined;
  // Kept across a round that could not be run, so that its edits are not forgotten.
  const edited = new Set<string>();

  async function round(state: SkillsState, host: Host): Promise<void> {
    const { project, searchPaths } = state;
    const folders = [...searchPaths.filter((path) => path !== root), ...state.list().map(({ path }) => path)];
    files.add([
      ...folders,
      join(root, 'evalsets'),
      join(root, 'evals'),
      state.file,
      ...projectWideFiles(project),
    ]);
    await withEvaluator(state, { ...options.evaluator, host }, async (evaluator) => {
      const plan = planEval(state, selection);
      const sources = new Set(plan.cases.map(({ source }) => source));
      const inputs = await Promise.all([
        ...plan.skills.map(codeFilesOf),
        ...[...sources].map(async (source) => (await evalsetFiles(source, project)).files),
      ]);
      files.add([...inputs.flat(), ...plan.unreadable.flatMap(({ file }) => file ?? [])]);
      refuseErrors(plan.unreadable);

      const before = listings;
      const names = plan.skills.map(({ name }) => name);
      const edit = before && {
        files: withoutIgnored(edited, plan, new Set(inputs.flat())),
        catalogueChanged: names.length !== before.size || names.some((name) => !before.has(name)),
        listingBefore: ({ name }: { name: string }) => before.get(name),
      };
      const { cases } = edit ? await touchedBy(edit, plan, evaluator) : plan;
      if (cases.length > 0 || !edit)
        await options.run({ ...plan, cases }, evaluator, [...(edit?.files ?? [])]);
      listings = new Map(
        (await listSkills(plan.skills, evaluator.runner)).map((listing) => [
          listing.name,
          hashListing(listing),
        ]),
      );
      if (cases.length > 0 && !signal.aborted) options.onIdle();
    });
    edited.clear();
  }

  // The next round's guest boots while the user types.
  const warmHost = ({ project }: SkillsState): Host => {
    const host = localHost(project, options.evaluator.concurrency);
    host.warmUp();
    return host;
  };
  let state = first;
  let host = warmHost(state);
  try {
    for (let isFirst = true; !signal.aborted; isFirst = false) {
      try {
        if (!isFirst) state = new SkillsState(root);
        if (edited.has(join(root, '.env'))) {
          host.close();
          host = warmHost(state);
        }
        await round(state, host);
      } catch (error) {
        options.onError(error);
      }
      host.close();
      host = warmHost(state);
      for (const file of await files.next()) edited.add(file);
    }
  } finally {
    host.close();
    await files.close();
  }
}

/** A skill that writes a log or cache into its own folder must not set off its own rerun. */
function withoutIgnored(
  edited: ReadonlySet<string>,
  { skills }: Plan,
  inputs: ReadonlySet<string>,
): Set<string> {
  const isIgnored = (file: string): boolean => {
    const skill = skills.find((each) => liesIn(each, file));
    return skill !== undefined && isFile(file) && !ownFiles(skill).includes(portablePath(skill.path, file));
  };
  return new Set([...edited].filter((file) => inputs.has(file) || !isIgnored(file)));
}
