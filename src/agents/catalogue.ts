import { type EddError, isEddError } from '../core/errors.ts';
import { hash } from '../core/hash.ts';
import type { JsonObject } from '../core/json.ts';
import { renderPrompt } from '../core/templates.ts';
import type { ToolCall, ToolDeclaration } from '../models/model.ts';
import type { SkillMetadata } from '../skills/contract.ts';
import type { SkillRunner } from '../skills/runner.ts';
import type { Skill } from '../skills/skill.ts';

export const LOAD_SKILL = 'load_skill';

/** What a model is shown of one skill. */
export interface Listing {
  skill: Skill;
  name: string;
  description: string;
  /** A function skill's `Input`, as JSON Schema. */
  parameters?: JsonObject;
  metadata?: SkillMetadata;
  /** Why a function skill could not be loaded. It is listed all the same, so that it costs only its own cases. */
  broken?: EddError;
}

export async function listSkill(skill: Skill, runner: SkillRunner): Promise<Listing> {
  const { name } = skill;
  if (skill.kind === 'instruction') return { skill, name, description: skill.description };
  try {
    const { metadata, parameters } = await runner.describe(skill);
    return { skill, name, description: metadata.description, parameters, metadata };
  } catch (error) {
    if (!isEddError(error) || error.incomplete) throw error;
    const parameters = { type: 'object', properties: {} };
    return { skill, name, description: skill.description, parameters, broken: error };
  }
}

/** The catalogue, by name, so that the same skills always make the same request. */
export async function listSkills(skills: readonly Skill[], runner: SkillRunner): Promise<Listing[]> {
  const listings = await Promise.all(skills.map((skill) => listSkill(skill, runner)));
  return listings.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Changes when, and only when, a model is shown something else of the skill. */
export function hashListing({
  name,
  description,
  parameters,
}: Pick<Listing, 'name' | 'description' | 'parameters'>): string {
  return hash(JSON.stringify([name, description, parameters]));
}

function loadSkillDeclaration(): ToolDeclaration {
  return {
    name: LOAD_SKILL,
    description: renderPrompt('load-skill'),
    parameters: { type: 'object', properties: { skill_name: { type: 'string' } }, required: ['skill_name'] },
  };
}

/** A function skill is a tool of its own; instruction skills share `load_skill`. */
export function declareCatalogue(catalogue: readonly Listing[]): ToolDeclaration[] {
  const functions = catalogue.flatMap(({ name, description, parameters }) =>
    parameters ? [{ name, description, parameters }] : [],
  );
  return functions.length < catalogue.length ? [...functions, loadSkillDeclaration()] : functions;
}

/** An agent's system prompt: its own instructions or neutral ones, then the instruction skills that it can load. */
export function systemPrompt(catalogue: readonly Listing[], instructions?: string): string {
  const skills = catalogue
    .filter(({ parameters }) => !parameters)
    .map(({ name, description }) => ({ name, description: description.replace(/\s+/g, ' ') }));
  return renderPrompt('agent', { instructions, skills });
}

/** Models often write a skill's name in another letter case, or with underscores. */
export function catalogueIndex(catalogue: readonly Listing[]): (name: unknown) => Listing | undefined {
  const loosely = (name: string): string => name.trim().toLowerCase().replace(/[_\s]/g, '-');
  const byName = new Map([
    ...catalogue.map((listing) => [loosely(listing.name), listing] as const),
    ...catalogue.map((listing) => [listing.name, listing] as const),
  ]);
  return (name) => (typeof name === 'string' ? (byName.get(name) ?? byName.get(loosely(name))) : undefined);
}

/** The name of the skill that a call reaches for. */
export function calledName({ name, args }: ToolCall): unknown {
  return name === LOAD_SKILL ? args.skill_name : name;
}

/** The other skills that call any of `names`, directly or not. */
export function dependentsOf(names: Iterable<string>, catalogue: readonly Listing[]): Set<string> {
  const given = new Set(names);
  const reached = new Set(given);
  for (const name of reached) {
    for (const other of catalogue) if (other.metadata?.dependencies?.includes(name)) reached.add(other.name);
  }
  return new Set([...reached].filter((name) => !given.has(name)));
}
