import { type ClassHints, HINT_ANIMATED, HINT_UTILITY, hashIgnoringCase } from '../../parse/class-hints.ts';
import { type DomNode, findClosest, HAS_STYLE } from '../../parse/dom.ts';
import type { HtmlDocument } from '../../parse/parse-html.ts';
import { type ComputedStyle, computeStyle, mergeDeclarations, parseDeclarations } from './computed-style.ts';
import { type CssRule, CssRuleIndex, ID_SEED, MAX_RULES_PER_KEY, TAG_SEED, UNIVERSAL_KEY } from './css-rules.ts';

/** Below this total size every rule is applied. Above it, only elements that match a significant rule are styled. */
const SMALL_STYLESHEET_CHARS = 12_000;
const STYLED_TAGS =
  'html body p div span a main article section aside small em i b li td th ins u strong font mark blockquote h2 h3 h4 h5 h6 ul ol dd tr';
const ANIMATION_ATTRIBUTES = ['data-w-id', 'data-aos', 'data-framer-appear-id', 'data-animate', 'data-animation'];
const NO_RULES: CssRule[] = [];

/** Computes element styles from the page's `style` elements. `compileSelector` defines the supported selectors. */
export class Stylesheet {
  /** Some rules are not loaded or not applied, so they may set any color or size. */
  readonly isIncomplete: boolean;
  readonly isSmall: boolean;
  /** The CSS text if `isSmall`; otherwise ''. */
  private readonly source: string;
  private readonly ruleIndex = new CssRuleIndex();
  private readonly significantRulesByClasses = new Map<ClassHints, CssRule[]>();
  private readonly significantRulesByTag = new Map<string, CssRule[]>();
  private readonly styleCache = new Map<string, ComputedStyle>();
  private variables: Map<string, string | undefined> | undefined;

  constructor({ headElements, classHintsByText, elementsById }: HtmlDocument) {
    const styles = headElements.filter((node) => node.name === 'style' && !/print/.test(getMediaQuery(node)));
    this.isSmall = styles.reduce((sum, { text }) => sum + text.length, 0) < SMALL_STYLESHEET_CHARS;
    this.source = this.isSmall ? styles.map(({ text }) => text).join('') : '';
    this.isIncomplete = !this.isSmall || headElements.some(isStylesheetLink);
    if (!styles.length) return;
    const { rulesByKey } = this.ruleIndex;
    const tags = STYLED_TAGS.split(' ');
    for (const { nameHashes } of classHintsByText.values()) for (const key of nameHashes) rulesByKey.set(key, null);
    for (const id of elementsById.keys()) rulesByKey.set(hashIgnoringCase(id, ID_SEED), null);
    for (const tag of tags) rulesByKey.set(hashIgnoringCase(tag, TAG_SEED), null);
    if (this.isSmall) rulesByKey.set(UNIVERSAL_KEY, null);
    for (const style of styles) this.ruleIndex.addStylesheet(style.text, /width/.test(getMediaQuery(style)));
    for (const tag of tags) {
      const rules = this.getRules(hashIgnoringCase(tag, TAG_SEED)).filter((rule) => rule.isSignificant);
      this.significantRulesByTag.set(tag, rules);
    }
  }

  private getRules(key: number): CssRule[] {
    return this.ruleIndex.rulesByKey.get(key) ?? NO_RULES;
  }

  private getCandidateRules({ name, id, classHints }: DomNode): CssRule[] {
    if (!this.ruleIndex.ruleCount) return NO_RULES;
    let candidates = NO_RULES;
    const addRules = (key: number): void => {
      const rules = this.getRules(key);
      if (rules === NO_RULES || candidates.length >= 4 * MAX_RULES_PER_KEY) return;
      candidates = candidates === NO_RULES ? rules : candidates.concat(rules);
    };
    if (classHints) for (const key of classHints.nameHashes) addRules(key);
    if (id) addRules(hashIgnoringCase(id, ID_SEED));
    addRules(hashIgnoringCase(name, TAG_SEED));
    addRules(UNIVERSAL_KEY);
    return candidates;
  }

  private hasSignificantRule(node: DomNode): boolean {
    const { classHints, id, name } = node;
    if (classHints) {
      let rules = this.significantRulesByClasses.get(classHints);
      if (!rules) {
        rules = NO_RULES;
        for (const key of classHints.nameHashes)
          for (const rule of this.getRules(key))
            if (rule.isSignificant && rules.length < MAX_RULES_PER_KEY) rules = [...rules, rule];
        this.significantRulesByClasses.set(classHints, rules);
      }
      for (const rule of rules) if (rule.matchesNode(node)) return true;
    }
    const idRules = id ? this.getRules(hashIgnoringCase(id, ID_SEED)) : NO_RULES;
    for (const rule of idRules) if (rule.isSignificant && rule.matchesNode(node)) return true;
    for (const rule of this.significantRulesByTag.get(name) ?? NO_RULES) if (rule.matchesNode(node)) return true;
    return false;
  }

  /** The value of a custom property, if the page defines it exactly once and so it is the same on every element. */
  private getVariable(name: string): string | undefined {
    if (!this.variables) {
      this.variables = new Map();
      for (const [, key = '', value] of this.source.matchAll(/(--[\w-]{1,40})\s*:\s*([^;}]{1,40})/g))
        this.variables.set(key, this.variables.has(key) || this.isIncomplete ? undefined : value?.trim().toLowerCase());
    }
    return this.variables.get(name);
  }

  /**
   * The style from matching rules and inline declarations, or undefined if there are none.
   * @param shouldMatchAllRules Match rules even if the stylesheet is large and no significant rule matches.
   */
  getStyle(node: DomNode, shouldMatchAllRules = false): ComputedStyle | undefined {
    const inlineCss =
      (node.hints & HINT_UTILITY ? getUtilityClassCss(node) : '') + (node.flags & HAS_STYLE ? getInlineCss(node) : '');
    const shouldMatchRules =
      this.ruleIndex.ruleCount > 0 &&
      (shouldMatchAllRules || this.source || /color|hidden|none/.test(inlineCss) || this.hasSignificantRule(node));
    const rules = shouldMatchRules ? this.getCandidateRules(node).filter((rule) => rule.matchesNode(node)) : NO_RULES;
    if (!rules.length && !inlineCss) return undefined;
    const hasAttribute = (name: string): boolean => node.getAttribute(name) !== undefined;
    const isAnimated =
      (node.hints & HINT_ANIMATED) !== 0 ||
      (/opacity|visibility/.test(inlineCss) && ANIMATION_ATTRIBUTES.some(hasAttribute));
    let cacheKey = isAnimated ? `!${inlineCss}` : inlineCss;
    for (const { sourceOrder } of rules) cacheKey += `}${sourceOrder}`;
    return this.styleCache.getOrInsertComputed(cacheKey, () => {
      const sortedRules = rules.toSorted((a, b) => a.specificity - b.specificity || a.sourceOrder - b.sourceOrder);
      const cascade = [...sortedRules.map((rule) => rule.declarations), parseDeclarations(inlineCss)];
      return computeStyle(cascade.reduce(mergeDeclarations, {}), isAnimated, (name) => this.getVariable(name));
    });
  }

  /** Whether a rule for another state or screen size shows the hidden `node`, as in tabs and responsive layouts. */
  hasRevealingRule(node: DomNode): boolean {
    // The revealing rule may be among those beyond `MAX_RULES_PER_KEY`.
    if (node.classHints?.nameHashes.some((key) => this.getRules(key).length === MAX_RULES_PER_KEY)) return true;
    const names = [node, findClosest(node.parent, (ancestor) => ancestor.classHints, 2)]
      .flatMap((element) => [element?.id ?? '', ...(element?.className.split(/\s+/, 8) ?? [])])
      .filter(Boolean);
    const mentionsNode = ({ selector }: CssRule): boolean =>
      !/:(?:before|after)/.test(selector) &&
      names.some((name) => selector.includes(`.${name}`) || selector.includes(`#${name}`));
    return this.getCandidateRules(node).some(
      (rule) => !rule.matchesNode(node) && mentionsNode(rule) && rule.isRevealing,
    );
  }
}

const getMediaQuery = (style: DomNode): string => style.getAttribute('media') ?? '';
const isStylesheetLink = (node: DomNode): boolean =>
  node.name === 'link' && /stylesheet/i.test(node.getAttribute('rel') ?? '');

/** The `style` attribute, preceded by the CSS equivalents of the `color` and `bgcolor` attributes. */
function getInlineCss(node: DomNode): string {
  const color = node.name === 'font' && node.getAttribute('color');
  const background = node.getAttribute('bgcolor');
  return `${color ? `color:${color};` : ''}${background ? `background:${background};` : ''}${node.getAttribute('style') ?? ''}`;
}

/** CSS for utility classes that mean the same in all common frameworks, so their stylesheet is not needed. */
function getUtilityClassCss({ className }: DomNode): string {
  let css = '';
  // A responsive or state class such as `md:block` may show the element again.
  if (/(?:^|\s)(?:hidden|invisible|d-none)(?:\s|$)/.test(className) && !/:|\bd-\w+-|\b(?:show|visible)/.test(className))
    css += 'display:none;';
  if (/(?:^|\s)bg-/.test(className)) css += 'background:var(--unknown);';
  if (/(?:^|\s)(?:[\w-]*(?:line-through|strike-?through)|strike|struck)(?:\s|$)/.test(className))
    css += 'text-decoration:line-through;';
  if (className.includes('font-mono')) css += 'font-family:monospace;';
  const whiteSpace = /(?:^|\s)whitespace-(pre[\w-]*)/.exec(className)?.[1];
  return whiteSpace ? `${css}white-space:${whiteSpace};` : css;
}
