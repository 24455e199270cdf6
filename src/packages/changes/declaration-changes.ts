import { isTypeDeclarationPath } from '../documents/select-files.ts';

/** `name` is qualified by the enclosing declarations, as in `Client.send`. */
interface Declaration {
  name: string;
  signature: string;
  path: string;
  isPublic: boolean;
}

type Signatures = Map<string, Set<string>>;

const MAX_SIGNATURE_CHARS = 200;
const CONTEXT_WORDS = 2;
const MAX_LISTED_OVERLOADS = 3;
const MAX_SUPERTYPES = 50;
/** Declarations that a caller cannot name: Rust's `impl` blocks, type variables, and CommonJS's export object. */
const NON_API_SIGNATURE = /^(?:unsafe )?impl\b|= [\w.]*(?:TypeVar|ParamSpec)\(|^(?:module\.)?exports =/;
/** A longer list of added or removed declarations has only names, so that it does not displace the release notes. */
const MAX_LISTED_SIGNATURES = 25;

/** Formatting, and the choice between `export declare function` and `export function`, are no change of the API. */
const normalizeSignature = (signature: string): string =>
  signature
    .replace(/(?<![:"'])\/\/.*|\/\*[\s\S]*?\*\//g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/\b(?:export|declare|default) /g, '')
    .replace(/(?<=[(<[{]) |,? ?(?=[)>\]}])(?<!=)| ?[;{:,]$/g, '')
    .replace(/(?<=[=:] )\| /g, '')
    .trim();

/**
 * Maps each public name to its signatures. A name is not qualified by its file, since a move within a package is
 * usually hidden by a re-export.
 */
function groupSignatures(declarations: Declaration[]): Signatures {
  // Where a package has type declarations, they define its API, and its JavaScript is the implementation.
  const hasTypeDeclarations = declarations.some(({ path }) => isTypeDeclarationPath(path));
  const signatures: Signatures = new Map();
  for (const { name, signature, path, isPublic } of declarations) {
    if (!isPublic || !signature || NON_API_SIGNATURE.test(signature)) continue;
    if (hasTypeDeclarations && !isTypeDeclarationPath(path)) continue;
    signatures.getOrInsertComputed(name, () => new Set()).add(normalizeSignature(signature));
  }
  return signatures;
}

/** Whether `name` is declared, or is a member of a type that its parent's signature mentions, such as a base class. */
function hasDeclaration(signatures: Signatures, name: string): boolean {
  if (signatures.has(name)) return true;
  const memberIndex = name.lastIndexOf('.');
  const types = new Set(memberIndex < 0 ? [] : [name.slice(0, memberIndex)]);
  for (const type of types) {
    if (signatures.has(type + name.slice(memberIndex))) return true;
    for (const word of [...(signatures.get(type) ?? [])].join(' ').match(/\w+/g) ?? [])
      if (signatures.has(word) && types.size < MAX_SUPERTYPES) types.add(word);
  }
  return false;
}

/** Returns the names that only `own` has, without the members of such a name. */
function listExclusiveNames(own: Signatures, other: Signatures): string[] {
  const names = new Set(own.keys().filter((name) => !hasDeclaration(other, name)));
  const hasExclusiveParent = (name: string): boolean =>
    name.matchAll(/\./g).some(({ index }) => names.has(name.slice(0, index)));
  return [...names].filter((name) => !hasExclusiveParent(name)).sort();
}

export function formatCode(text: string): string {
  const code = text.length > MAX_SIGNATURE_CHARS ? `${text.slice(0, MAX_SIGNATURE_CHARS)}…` : text;
  return code.includes('`') ? `\`\` ${code} \`\`` : `\`${code}\``;
}

/** Shows both signatures. If they are long, shows only the words that differ, with some context. */
function formatSignatureChange(oldSignature: string, newSignature: string): string {
  const [oldWords = [], newWords = []] = [oldSignature, newSignature].map((signature) => signature.split(' '));
  const countCommonWords = (a: string[], b: string[]): number => {
    const index = a.findIndex((word, wordIndex) => word !== b[wordIndex]);
    return index < 0 ? a.length : index;
  };
  const prefixLength = countCommonWords(oldWords, newWords);
  const suffixLength = countCommonWords(oldWords.slice(prefixLength).reverse(), newWords.slice(prefixLength).reverse());
  const isLong = oldSignature.length + newSignature.length > MAX_SIGNATURE_CHARS;
  const [start = 0, omittedCount = 0] = [prefixLength, suffixLength].map((length) =>
    isLong ? Math.max(0, length - CONTEXT_WORDS) : 0,
  );
  return [oldWords, newWords]
    .map((words) =>
      formatCode(
        `${start ? '… ' : ''}${words.slice(start, words.length - omittedCount).join(' ')}${omittedCount ? ' …' : ''}`,
      ),
    )
    .join(' is now ');
}

const formatSection = (title: string, items: string[], separator: string): string =>
  items.length > 0 ? `## ${title} (${items.length})\n\n${items.join(separator)}` : '';

function formatExclusiveNames(title: string, own: Signatures, other: Signatures): string {
  const names = listExclusiveNames(own, other);
  if (names.length > MAX_LISTED_SIGNATURES) return formatSection(title, names, ', ');
  return formatSection(
    title,
    names.map((name) => `- ${name}: ${formatCode([...(own.get(name) ?? [])][0] ?? '')}`),
    '\n',
  );
}

/**
 * Compares the public declarations of two releases. Each result is a Markdown section, or empty.
 * Returns undefined if a release has none, for example because the package began to ship types in between.
 */
export function formatDeclarationChanges(
  oldDeclarations: Declaration[],
  newDeclarations: Declaration[],
): { removed: string; changed: string; added: string } | undefined {
  const [oldSignatures, newSignatures] = [groupSignatures(oldDeclarations), groupSignatures(newDeclarations)];
  if (oldSignatures.size === 0 || newSignatures.size === 0) return undefined;
  const changes = [...oldSignatures].flatMap(([name, oldOverloads]) => {
    const newOverloads = newSignatures.get(name) ?? new Set<string>();
    const [[oldSignature], [newSignature]] = [
      oldOverloads.difference(newOverloads),
      newOverloads.difference(oldOverloads),
    ];
    if (!oldSignature || !newSignature) return [];
    // No new overload is the successor of a particular old one, so naming one would hide the others.
    const addedOverloads = [...newOverloads.difference(oldOverloads)];
    if (addedOverloads.length === 1) return [`- ${name}: ${formatSignatureChange(oldSignature, newSignature)}`];
    const listedOverloads = addedOverloads.slice(0, MAX_LISTED_OVERLOADS).map(formatCode).join(' or ');
    const remainder = addedOverloads.length > MAX_LISTED_OVERLOADS ? ', among other overloads' : '';
    return [`- ${name}: ${formatCode(oldSignature)} is now ${listedOverloads}${remainder}`];
  });
  return {
    removed: formatExclusiveNames('Removed declarations', oldSignatures, newSignatures),
    changed: formatSection('Changed signatures', changes.sort(), '\n'),
    added: formatExclusiveNames('Added declarations', newSignatures, oldSignatures),
  };
}
