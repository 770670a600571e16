// The small slips that a programmer could make at each kind of syntax node.
import type { CallExpression, Node, RegExpLiteral } from '@babel/types';

/** The source text of a node. */
export type Quote = (node: Node) => string;
/** A node, and the text to put in its place. */
export type Slip = [node: Node, replacement: string];

const OPERATORS: Record<string, string[]> = {
  '+': ['-'],
  '-': ['+'],
  '*': ['/'],
  '/': ['*'],
  '%': ['*'],
  '<': ['<=', '>='],
  '<=': ['<', '>'],
  '>': ['>=', '<='],
  '>=': ['>', '<'],
  '===': ['!=='],
  '!==': ['==='],
  '==': ['!='],
  '!=': ['=='],
  '&&': ['||'],
  '||': ['&&'],
  '??': ['&&'],
  '+=': ['-='],
  '-=': ['+='],
  '*=': ['/='],
  '/=': ['*='],
  '??=': ['&&='],
  '||=': ['&&='],
};

const OPPOSITE_METHODS = new Map(
  [
    ['toUpperCase', 'toLowerCase'],
    ['startsWith', 'endsWith'],
    ['trimStart', 'trimEnd'],
    ['padStart', 'padEnd'],
    ['min', 'max'],
    ['floor', 'ceil'],
    ['some', 'every'],
    ['indexOf', 'lastIndexOf'],
    ['push', 'unshift'],
    ['pop', 'shift'],
  ].flatMap(
    ([one, other]) =>
      [
        [one, other],
        [other, one],
      ] as [string, string][],
  ),
);

/** These give what they were called on, changed, so the call can be left out. */
const REMOVABLE_METHODS = new Set([
  'trim',
  'slice',
  'substring',
  'filter',
  'sort',
  'toSorted',
  'reverse',
  'toReversed',
  'normalize',
  'replace',
  'replaceAll',
]);

function callSlips(node: CallExpression, quote: Quote): Slip[] {
  const { callee } = node;
  if (callee.type !== 'MemberExpression' || callee.computed || callee.property.type !== 'Identifier')
    return [];
  const opposite = OPPOSITE_METHODS.get(callee.property.name);
  if (opposite) return [[callee.property, opposite]];
  return REMOVABLE_METHODS.has(callee.property.name) ? [[node, `(${quote(callee.object)})`]] : [];
}

function patternSlips(node: RegExpLiteral): Slip[] {
  const { pattern, flags } = node;
  const variants = [
    pattern.startsWith('^') && [pattern.slice(1), flags],
    pattern.endsWith('$') && !pattern.endsWith('\\$') && [pattern.slice(0, -1), flags],
    ...['g', 'i'].map((flag) => flags.includes(flag) && [pattern, flags.replace(flag, '')]),
    ['(?!)', flags],
  ];
  return variants.flatMap((variant): Slip[] =>
    variant !== false && variant[0] !== '' ? [[node, `/${variant[0]}/${variant[1]}`]] : [],
  );
}

function operand(node: Node, quote: Quote): string {
  const isCompound = /^(Binary|Logical|Conditional|Assignment|Sequence|TSAs|ArrowFunction)Expression$/.test(
    node.type,
  );
  return isCompound ? `(${quote(node)})` : quote(node);
}

export function slipsAt(node: Node, quote: Quote): Slip[] {
  switch (node.type) {
    case 'BinaryExpression':
    case 'LogicalExpression':
    case 'AssignmentExpression':
      return (OPERATORS[node.operator] ?? []).map((operator) => [
        node,
        `(${operand(node.left, quote)} ${operator} ${operand(node.right, quote)})`,
      ]);
    case 'UnaryExpression':
      return node.operator === '!' || node.operator === '-'
        ? [[node, ` ${operand(node.argument, quote)}`]]
        : [];
    case 'UpdateExpression': {
      const [operator, argument] = [node.operator === '++' ? '--' : '++', quote(node.argument)];
      return [[node, node.prefix ? operator + argument : argument + operator]];
    }
    case 'IfStatement':
    case 'ConditionalExpression':
      return [
        [node.test, 'true'],
        [node.test, 'false'],
      ];
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'ForStatement':
      return node.test ? [[node.test, 'false']] : [];
    case 'BooleanLiteral':
      return [[node, String(!node.value)]];
    case 'NumericLiteral':
      return [[node, String(node.value + 1)]];
    case 'StringLiteral':
      return [[node, node.value ? "''" : "'mutant'"]];
    case 'TemplateLiteral':
      return [[node, '``']];
    case 'RegExpLiteral':
      return patternSlips(node);
    case 'ArrayExpression':
      return node.elements.length > 0 ? [[node, '[]']] : [];
    case 'CallExpression':
      return callSlips(node, quote);
    case 'ExpressionStatement':
    case 'BreakStatement':
    case 'ContinueStatement':
      return [[node, ';']];
    default:
      return [];
  }
}
