import { hashIgnoringCase, NAME_HASH_SEED } from '../../parse/class-hints.ts';
import type { DomNode } from '../../parse/dom.ts';

type NodePredicate = (node: DomNode) => boolean;

export interface CompiledSelector {
  matchesNode: NodePredicate;
  specificity: number;
}

interface CompoundSelector {
  predicates: NodePredicate[];
  /** The combinator between this compound and the one to its right; '' for the subject. */
  combinator: string;
}

const MAX_SELECTOR_CHARS = 200;
/** The most ancestors and siblings that one match visits, so that matching takes linear time. */
const MAX_MATCH_STEPS = 64;
const SELECTOR_TOKEN =
  /\s*(?<combinator>[>+~\s])\s*|(?<prefix>[.#]?)(?<name>[\w-]+)|\[(?<attribute>[\w-]+)(?:(?<operator>[~|^$*]?)=["']?(?<value>[^"'\]]*)["']?)?\]|:(?<pseudoClass>[a-z-]+)(?:\((?<argument>(?:[^()]|\([^()]*\))*)\))?|\*/gy;
/** A script adds such a class or attribute, so a rule that hides elements without it is temporary. */
const STATE_NAME = /activ|open|show|select|current|visible|expand|load|ready|init|anim|hydrat|\bjs\b|\bin\b/i;

const ATTRIBUTE_OPERATORS: Record<string, (actual: string, expected: string) => boolean> = {
  '': (actual, expected) => actual === expected,
  '~': (actual, expected) => actual.split(/\s+/).includes(expected),
  '|': (actual, expected) => `${actual}-`.startsWith(`${expected}-`),
  '^': (actual, expected) => actual.startsWith(expected),
  $: (actual, expected) => actual.endsWith(expected),
  '*': (actual, expected) => actual.includes(expected),
};

/** Compiles the `An+B` notation of `:nth-child()`. */
function compileNthChild(argument: string): NodePredicate | null {
  const formula = argument.replace(/\s/g, '').replace('odd', '2n+1').replace('even', '2n');
  const match = /^(?:([+-]?\d*)n)?([+-]?\d+)?$/.exec(formula);
  if (!match) return null;
  const step = match[1] === undefined ? 0 : Number(match[1].replace(/^[+-]?$/, '$&1'));
  const offset = Number(match[2] ?? 0);
  return ({ elementIndex }) =>
    step ? (elementIndex - offset) % step === 0 && (elementIndex - offset) / step >= 0 : elementIndex === offset;
}

function compilePseudoClass(name: string, argument = ''): CompiledSelector | null {
  if (name === 'not' || name === 'is' || name === 'where') {
    const selectors = argument.split(',').map(compileSelector);
    if (!selectors.every((selector) => selector !== null) || (name === 'not' && STATE_NAME.test(argument))) return null;
    return {
      matchesNode: (node) => selectors.some((selector) => selector.matchesNode(node)) !== (name === 'not'),
      specificity: name === 'where' ? 0 : Math.max(...selectors.map(({ specificity }) => specificity)),
    };
  }
  let matchesNode: NodePredicate | null = null;
  if (name === 'nth-child' || name === 'first-child') matchesNode = compileNthChild(argument || '1');
  else if (name === 'last-child') matchesNode = (node) => node.parent?.lastElementChild === node;
  else if (name === 'root') matchesNode = (node) => node.sourceName === 'html';
  return matchesNode && { matchesNode, specificity: 100 };
}

function compileSimpleSelector(token: Partial<Record<string, string>>): CompiledSelector | null {
  const { prefix, name, attribute, operator = '', value, pseudoClass, argument } = token;
  if (pseudoClass) return compilePseudoClass(pseudoClass, argument);
  if (attribute) {
    const matchesNode: NodePredicate = (node) => {
      const actual = node.getAttribute(attribute);
      return actual !== undefined && (value === undefined || ATTRIBUTE_OPERATORS[operator]?.(actual, value) === true);
    };
    return { matchesNode, specificity: 100 };
  }
  if (!name) return { matchesNode: () => true, specificity: 0 };
  if (prefix === '#') return { matchesNode: (node) => node.id === name, specificity: 10_000 };
  const tagName = name.toLowerCase();
  if (!prefix) return { matchesNode: (node) => node.sourceName === tagName, specificity: 1 };
  // The hash is a fast filter that ignores case, but class names are case-sensitive.
  const hash = hashIgnoringCase(name, NAME_HASH_SEED);
  return {
    matchesNode: ({ classHints }) => classHints?.nameHashes.includes(hash) === true && classHints.hasClass(name),
    specificity: 100,
  };
}

function matchesCompound(node: DomNode, { predicates }: CompoundSelector): boolean {
  for (const predicate of predicates) if (!predicate(node)) return false;
  return true;
}

/** Whether the ancestors and siblings of `subject` match all but the last of `compounds`. */
function matchesContext(subject: DomNode, compounds: CompoundSelector[]): boolean {
  let remainingSteps = MAX_MATCH_STEPS;
  const matchesFrom = (node: DomNode, index: number): boolean => {
    if (index === 0) return true;
    const { combinator } = compounds[index - 1] as CompoundSelector;
    const relation = combinator === '+' || combinator === '~' ? 'previousElement' : 'parent';
    for (let related = node[relation]; related && remainingSteps-- > 0; related = related[relation]) {
      if (matchesCompound(related, compounds[index - 1] as CompoundSelector) && matchesFrom(related, index - 1))
        return true;
      if (combinator === '+' || combinator === '>') break;
    }
    return false;
  };
  return matchesFrom(subject, compounds.length - 1);
}

/** Returns null for a selector that is invalid, or that depends on a state such as `:hover` or on a pseudo-element. */
export function compileSelector(source: string): CompiledSelector | null {
  const selector = source.trim();
  if (!selector || selector.length > MAX_SELECTOR_CHARS) return null;
  let compound: CompoundSelector = { predicates: [], combinator: '' };
  const compounds = [compound];
  let [specificity, parsedLength] = [0, 0];
  for (const { 0: text, groups = {} } of selector.matchAll(SELECTOR_TOKEN)) {
    parsedLength += text.length;
    if (groups.combinator) {
      compound.combinator = groups.combinator;
      compound = { predicates: [], combinator: '' };
      compounds.push(compound);
      continue;
    }
    const simpleSelector = compileSimpleSelector(groups);
    if (!simpleSelector) return null;
    compound.predicates.push(simpleSelector.matchesNode);
    specificity += simpleSelector.specificity;
  }
  if (parsedLength < selector.length || compounds.some(({ predicates }) => !predicates.length)) return null;
  return { matchesNode: (node) => matchesCompound(node, compound) && matchesContext(node, compounds), specificity };
}
