import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { Problem } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import { proseLines } from '../../skills/prose.ts';
import type { Skill } from '../../skills/skill.ts';

const TARGET =
  /(?:\]\(|^ {0,3}\[[^\]^]+\]:(?= *(?:<[^>]*>|\S+) *(?:["'(]|$))) *(?:<([^<>]+)>|((?:[^\s()]+|\([^\s()]*\))+))/g;
/** Addresses, anchors and absolute paths, and the stand-ins that instructions use to show a link's shape. */
const NOT_A_FILE = /^([a-z][\w+.-]*:|[#/~]|www\.|path\/to\/)|[{}<>$*…]|\.{3}|^[^./]*$/i;

/** Links in SKILL.md to files that do not exist. An agent that follows one is stranded. */
export function deadLinks(skill: Skill): Problem[] {
  const file = skill.documentFile;
  if (!file || !/\][(:]/.test(skill.instructions)) return [];
  return proseLines(readText(file)).flatMap((line, index) =>
    [...line.matchAll(TARGET)].flatMap(([, bracketed, bare]): Problem[] => {
      const target = (bracketed ?? bare ?? '').replace(/(?<=.)[#?].*|(?<=\.\w+):\d+$/, '');
      if (NOT_A_FILE.test(target) || existsSync(join(skill.path, percentDecode(target)))) return [];
      const message = `The link to ${target} leads to no file.`;
      const hint = "Add the file, or correct the path. It starts from the skill's folder.";
      return [{ severity: 'error', code: 'DEAD_LINK', message, hint, file, line: index + 1 }];
    }),
  );
}
