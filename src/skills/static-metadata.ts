import type { Node } from '@babel/types';
import { requireLazily } from '../core/package.ts';

/** The value of an expression made only of literals; undefined where it would take running code. */
function literalOf(node: Node | null | undefined): unknown {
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
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
      return literalOf(node.expression);
    case 'ArrayExpression':
      return node.elements.map(literalOf);
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((property) =>
          property.type === 'ObjectProperty'
            ? [
                [
                  property.key.type === 'Identifier' ? property.key.name : literalOf(property.key),
                  literalOf(property.value),
                ],
              ]
            : [],
        ),
      );
    default:
      return undefined;
  }
}

/** Reads the literal parts of `SKILL_METADATA` from an index.ts without running it. */
export function staticMetadata(source: string): Record<string, unknown> {
  const { parse }: typeof import('@babel/parser') = requireLazily('@babel/parser');
  let statements: Node[];
  try {
    statements = parse(source, { sourceType: 'module', plugins: ['typescript'] }).program.body;
  } catch {
    // The compiler reports the syntax error, with its place, when the skill is used.
    return {};
  }
  const declared = statements
    .map((statement) => (statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement))
    .flatMap((statement) => (statement?.type === 'VariableDeclaration' ? statement.declarations : []))
    .find(({ id }) => id.type === 'Identifier' && id.name === 'SKILL_METADATA');
  return Object(literalOf(declared?.init));
}
