import type { Node } from '@babel/types';
import { requireLazily } from '../core/package.ts';

function withoutTypes(node: Node | null | undefined): Node | null | undefined {
  return node?.type === 'TSAsExpression' || node?.type === 'TSSatisfiesExpression'
    ? withoutTypes(node.expression)
    : node;
}

/** The value of an expression made only of literals; undefined where it would take running code. */
function literalOf(wrapped: Node | null | undefined): unknown {
  const node = withoutTypes(wrapped);
  switch (node?.type) {
    case 'StringLiteral':
    case 'BooleanLiteral':
      return node.value;
    case 'TemplateLiteral':
      return node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
    case 'BinaryExpression': {
      const [left, right] = [literalOf(node.left), literalOf(node.right)];
      return node.operator === '+' && typeof left === 'string' && typeof right === 'string'
        ? left + right
        : undefined;
    }
    case 'ArrayExpression':
      return node.elements.map(literalOf);
    default:
      return undefined;
  }
}

/** The expressions that an index.ts gives the fields of `SKILL_METADATA`. */
function metadataFields(source: string): [name: string, value: Node][] {
  const { parse }: typeof import('@babel/parser') = requireLazily('@babel/parser');
  let statements: Node[];
  try {
    statements = parse(source, { sourceType: 'module', plugins: ['typescript'] }).program.body;
  } catch {
    // The compiler reports the syntax error, with its place, when the skill is used.
    return [];
  }
  const declared = statements
    .map((statement) => (statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement))
    .flatMap((statement) => (statement?.type === 'VariableDeclaration' ? statement.declarations : []))
    .find(({ id }) => id.type === 'Identifier' && id.name === 'SKILL_METADATA');
  const metadata = withoutTypes(declared?.init);
  return (metadata?.type === 'ObjectExpression' ? metadata.properties : []).flatMap((property) => {
    if (property.type !== 'ObjectProperty') return [];
    const { key, value } = property;
    return [[key.type === 'Identifier' ? key.name : String(literalOf(key)), value] as [string, Node]];
  });
}

/** Reads the literal parts of `SKILL_METADATA` from an index.ts without running it. */
export function staticMetadata(source: string): Record<string, unknown> {
  return Object.fromEntries(metadataFields(source).map(([name, value]) => [name, literalOf(value)]));
}

/** An index.ts with another description. Undefined unless the present one is spelt out there. */
export function withDescription(source: string, description: string): string | undefined {
  const node = new Map(metadataFields(source)).get('description');
  if (!node || typeof literalOf(node) !== 'string') return undefined;
  return source.slice(0, node.start ?? 0) + JSON.stringify(description) + source.slice(node.end ?? 0);
}
