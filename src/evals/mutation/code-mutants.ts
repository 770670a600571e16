import { parse } from '@babel/parser';
import { type Node, VISITOR_KEYS } from '@babel/types';
import { type Mutant, mutantOf } from './mutant.ts';
import { type Slip, slipsAt } from './operators.ts';

const TYPE_KEYS = new Set(['typeAnnotation', 'returnType', 'typeParameters', 'typeArguments']);

function isNamed(node: Node, ...names: string[]): boolean {
  return node.type === 'Identifier' && names.includes(node.name);
}

/** Metadata, descriptions, imports, types and logging: nothing that an evalset should be asked to guard. */
function isNotLogic(node: Node): boolean {
  switch (node.type) {
    case 'VariableDeclarator':
      return isNamed(node.id, 'SKILL_METADATA', 'Input');
    case 'ExportNamedDeclaration':
      return !node.declaration;
    case 'ExpressionStatement':
      return isNotLogic(node.expression);
    case 'CallExpression': {
      const { callee } = node;
      if (callee.type !== 'MemberExpression') return callee.type === 'Import' || isNamed(callee, 'require');
      return isNamed(callee.object, 'console') || isNamed(callee.property, 'describe');
    }
    default:
      return /^(Import|ExportAll|TSInterface|TSTypeAlias)Declaration$/.test(node.type);
  }
}

function childrenOf(node: Node): Node[] {
  const keys = (VISITOR_KEYS[node.type] ?? []).filter((key) => !TYPE_KEYS.has(key));
  return keys
    .flatMap((key) => (node as unknown as Record<string, Node | (Node | null)[] | null>)[key] ?? [])
    .filter((child) => child !== null);
}

/** What a function gives back, where the syntax says so. */
function resultOf(node: Node): Node | null | undefined {
  if (node.type === 'ReturnStatement') return node.argument;
  return node.type === 'ArrowFunctionExpression' && node.body.type !== 'BlockStatement'
    ? node.body
    : undefined;
}

/** The mutants of one source file, in the order of its text. */
export function codeMutants(file: string, source: string): Mutant[] {
  const quote = (node: Node): string => source.slice(node.start ?? 0, node.end ?? 0);

  function slipsUnder(node: Node): Slip[] {
    if (isNotLogic(node)) return [];
    const slips = [...slipsAt(node, quote), ...childrenOf(node).flatMap(slipsUnder)];
    const result = resultOf(node);
    return slips.length === 0 && result && !isNotLogic(result) ? [[result, "''"]] : slips;
  }

  const { program } = parse(source, { sourceType: 'unambiguous', plugins: ['typescript', 'decorators'] });
  const slips = slipsUnder(program).filter(([node, replacement]) => quote(node) !== replacement);
  const distinct = new Map(slips.map((slip) => [`${slip[0].start} ${slip[0].end} ${slip[1]}`, slip]));
  return [...distinct.values()]
    .map(([{ start, end, loc }, replacement]) =>
      mutantOf(file, source, { start: start ?? 0, end: end ?? 0, line: loc?.start.line ?? 1 }, replacement),
    )
    .sort((a, b) => a.line - b.line);
}
