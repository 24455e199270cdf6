import { HINT_CODE } from '../../parse/class-hints.ts';
import { type DomNode, findDescendant } from '../../parse/dom.ts';

const KNOWN_LANGUAGES = new Set(
  `bash c cpp csharp css clojure console dart diff dockerfile elixir erlang go graphql haskell html http ini java javascript
js json jsx julia kotlin lisp lua makefile markdown mermaid nginx ocaml perl php powershell py python r ruby rust scala scheme sh
shell sql swift toml ts tsx typescript xml yaml yml zig`.split(/\s/),
);
const NON_LANGUAGE_NAME =
  /^(?:none|text|txt|plain|plaintext|default|nohighlight|undefined|null|auto|rouge|output|wrap|wrapper|container|line|lines|code|block)$/;
const LANGUAGE_CLASS =
  /(?:^|\s)(?:language-|lang-|lang:|highlight-source-|highlight-text-|highlight-|brush:\s*|src-|mw-highlight-lang-)([\w+#-]+)/i;

export const isKnownLanguage = (name: string): boolean => KNOWN_LANGUAGES.has(name.toLowerCase());

/** A class that is only a language's name counts on the code element itself, or on a wrapper with `HINT_CODE`. */
function getDeclaredLanguage(node: DomNode, isCodeElement: boolean): string | undefined {
  const { className } = node;
  const declared =
    node.getAttribute('data-language') ??
    node.getAttribute('data-lang') ??
    node.getAttribute('data-code-language') ??
    node.getAttribute('data-enlighter-language') ??
    LANGUAGE_CLASS.exec(node.getAttribute('data-syntaxhighlighter-params') ?? className)?.[1] ??
    /^(?:hljs|sourceCode) ([a-z+#]+)$/.exec(className)?.[1];
  if (declared) return declared;
  // GitHub puts a fence's language in `lang`. A value of two letters is a natural language.
  const lang = node.getAttribute('lang');
  if (node.name === 'pre' && lang && /^[a-z+#]{3,}$/.test(lang)) return lang;
  if (!isCodeElement && !(node.hints & HINT_CODE)) return undefined;
  const candidates = [node.getAttribute('language'), lang, ...className.toLowerCase().split(' ')];
  return candidates.find((name) => name && KNOWN_LANGUAGES.has(name));
}

/** The language declared on `block`, its `code` descendant or its three nearest ancestors; '' if there is none. */
export function findCodeLanguage(block: DomNode): string {
  const code = findDescendant(block, (node) => node.name === 'code', 8);
  let name = (code && getDeclaredLanguage(code, true)) || getDeclaredLanguage(block, true);
  for (let node = block.parent, level = 0; !name && node && node.name !== 'body' && level++ < 3; node = node.parent)
    name = getDeclaredLanguage(node, false);
  name = name?.toLowerCase() ?? '';
  return /^[\w+#.-]{1,24}$/.test(name) && !NON_LANGUAGE_NAME.test(name) ? name : '';
}
