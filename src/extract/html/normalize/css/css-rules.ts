import { hashIgnoringCase, NAME_HASH_SEED } from '../../parse/class-hints.ts';
import type { DomNode } from '../../parse/dom.ts';
import { type CssDeclarations, parseDeclarations, stripCssComments } from './computed-style.ts';
import { type CompiledSelector, compileSelector } from './css-selector.ts';

export const ID_SEED = 0x1b873593;
export const TAG_SEED = 0x0c2b2ae3;
/** The index key of rules whose subject is `*` or only an attribute, such as `[data-note]`. */
export const UNIVERSAL_KEY = 0;
/** Further rules for one key are ignored, so that matching takes linear time. */
export const MAX_RULES_PER_KEY = 32;

const SIGNIFICANT_DECLARATION =
  /display:\s*none|visibility:\s*[hc]|(?:opacity|font-size|[^-]height|max-height):\s*(?:0(?!\.[1-9])|[12]px)|-\d{3}|clip|scale\(0\)|white-space:\s*pre|[^-]color:\s*transparent|line-through|user-select:\s*none/i;

/** One selector with its declarations. Most rules are never used, so both are parsed lazily. */
export class CssRule {
  readonly selector: string;
  readonly sourceOrder: number;
  private readonly body: string;
  /** The rule is inside a condition such as a media query, and so never matches. */
  private readonly isConditional: boolean;
  private compiledSelector: CompiledSelector | null | undefined;
  private cachedDeclarations: CssDeclarations | undefined;
  private cachedSignificance: boolean | undefined;

  constructor(selector: string, body: string, sourceOrder: number, isConditional: boolean) {
    this.selector = selector;
    this.body = body;
    this.sourceOrder = sourceOrder;
    this.isConditional = isConditional;
  }

  get declarations(): CssDeclarations {
    this.cachedDeclarations ??= parseDeclarations(this.body);
    return this.cachedDeclarations;
  }

  /** Whether the rule may hide text, strike it through or format it as code. */
  get isSignificant(): boolean {
    this.cachedSignificance ??= !this.isConditional && SIGNIFICANT_DECLARATION.test(this.body);
    return this.cachedSignificance;
  }

  /** Valid after `matchesNode`, which parses the selector. */
  get specificity(): number {
    return this.compiledSelector?.specificity ?? 0;
  }

  /** Whether the declarations would show an element that another rule hides. */
  get isRevealing(): boolean {
    const { display = 'none', visibility, opacity, height, 'max-height': maxHeight = '0' } = this.declarations;
    const hasHeight = height === 'auto' || maxHeight[0] !== '0';
    return display !== 'none' || visibility === 'visible' || opacity === '1' || hasHeight;
  }

  matchesNode(node: DomNode): boolean {
    if (this.isConditional) return false;
    if (this.compiledSelector === undefined) this.compiledSelector = compileSelector(this.selector);
    return this.compiledSelector?.matchesNode(node) ?? false;
  }
}

/** The index key of the selector `css[start..end]`: a hash of its subject's first class or id, or else of its tag. */
function computeSelectorKey(css: string, start: number, end: number): number {
  let nameEnd = end;
  while (nameEnd > start && css.charCodeAt(nameEnd - 1) <= 32) nameEnd--;
  let subjectStart = nameEnd;
  let nameStart = -1;
  for (let depth = 0; subjectStart > start; subjectStart--) {
    const code = css.charCodeAt(subjectStart - 1);
    // Arguments in parentheses or brackets are skipped.
    depth += code === 41 || code === 93 ? 1 : code === 40 || code === 91 ? -1 : 0;
    if (depth > 0) continue;
    // Whitespace, `>`, `+` and `~` end the subject; `.` and `#` start a name; `:` and `[` start a suffix.
    if (code <= 32 || code === 62 || code === 43 || code === 126) break;
    if (code === 46 || code === 35) {
      if (nameStart >= 0) nameEnd = nameStart;
      nameStart = subjectStart - 1;
    } else if (code === 58 || code === 91) {
      nameEnd = subjectStart - 1;
      nameStart = -1;
    }
  }
  if (nameStart >= 0)
    return hashIgnoringCase(css, css[nameStart] === '.' ? NAME_HASH_SEED : ID_SEED, nameStart + 1, nameEnd);
  // A lone `*` is excluded: it is only a CSS reset, and would have to be matched against every element.
  const firstChar = css[subjectStart];
  const isUniversal =
    firstChar === '[' || ((firstChar === '*' || firstChar === ':') && css.slice(start, subjectStart).trim() !== '');
  return isUniversal ? UNIVERSAL_KEY : hashIgnoringCase(css, TAG_SEED, subjectStart, nameEnd);
}

/** The offset of the first comma outside parentheses from `start` on, or else `listEnd`. */
function findSelectorEnd(css: string, start: number, listEnd: number): number {
  for (let offset = start, depth = 0; offset < listEnd; offset++) {
    const code = css.charCodeAt(offset);
    if (code === 44 && depth <= 0) return offset;
    depth += code === 40 ? 1 : code === 41 ? -1 : 0;
  }
  return listEnd;
}

/** When rules apply on a screen. */
type RuleScope = 'always' | 'conditional' | 'never';

function getAtRuleScope(prelude: string, outerScope: RuleScope): RuleScope {
  if (outerScope === 'never' || /^@(?:media\s+print|[\w-]*keyframes|font-face)/.test(prelude)) return 'never';
  const isUnconditional = /^@(?:layer\b[^{]*|supports\s*\([^{]*|media\s+(?:only\s+)?(?:screen|all))$/.test(prelude);
  return isUnconditional ? outerScope : 'conditional';
}

/** CSS rules, indexed by `computeSelectorKey`. */
export class CssRuleIndex {
  ruleCount = 0;
  /** The caller first sets each key that occurs in the page to null. Rules with any other key are discarded. */
  readonly rulesByKey = new Map<number, CssRule[] | null>();

  addStylesheet(source: string, isConditional: boolean): void {
    const css = stripCssComments(source);
    const scopeStack: RuleScope[] = [];
    // The next offset of each delimiter is cached, so that the scan takes linear time.
    let closeBrace = -1;
    let atSign = css.indexOf('@');
    for (let offset = 0, openBrace = css.indexOf('{'); openBrace >= 0; openBrace = css.indexOf('{', offset)) {
      if (closeBrace < offset) closeBrace = css.indexOf('}', offset);
      for (; closeBrace >= 0 && closeBrace < openBrace; closeBrace = css.indexOf('}', offset)) {
        scopeStack.pop();
        offset = closeBrace + 1;
      }
      if (closeBrace < 0) return;
      const scope = scopeStack.at(-1) ?? (isConditional ? 'conditional' : 'always');
      if (atSign >= 0 && atSign < offset) atSign = css.indexOf('@', offset);
      if (atSign >= 0 && atSign < openBrace) {
        offset += css.slice(offset, openBrace).lastIndexOf(';') + 1;
        const prelude = css.slice(offset, openBrace).trim();
        if (prelude[0] === '@') {
          scopeStack.push(getAtRuleScope(prelude, scope));
          offset = openBrace + 1;
          continue;
        }
      }
      for (let start = offset; start < openBrace && scope !== 'never';) {
        const end = findSelectorEnd(css, start, openBrace);
        const key = computeSelectorKey(css, start, end);
        const rules = this.rulesByKey.get(key);
        if (rules !== undefined && (rules?.length ?? 0) < MAX_RULES_PER_KEY) {
          const body = css.slice(openBrace + 1, closeBrace);
          const rule = new CssRule(css.slice(start, end), body, this.ruleCount++, scope === 'conditional');
          if (rules) rules.push(rule);
          else this.rulesByKey.set(key, [rule]);
        }
        start = end + 1;
      }
      offset = closeBrace + 1;
    }
  }
}
