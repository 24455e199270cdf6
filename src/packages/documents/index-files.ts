import { posix } from 'node:path';
import { cleanMarkdown } from '../../extract/hidden-text/clean-markdown.ts';
import { escapeInvisibleCharacters, hasInvisibleCharacters } from '../../extract/invisible-characters.ts';
import type { Section } from '../../passages/ranking/shortlist-sections.ts';
import { splitSections } from '../../passages/split-sections.ts';
import { formatCodeBlock } from '../../text/fenced-code.ts';
import type { Declaration } from './declaration.ts';
import { BRACE_LANGUAGES } from './languages.ts';
import { clearLines, convertAsciiDoc, convertRstHeadings, removeRstComments } from './markup.ts';
import { parseBraceSource } from './parse-brace-source.ts';
import { parsePythonSource } from './parse-python-source.ts';
import { detectLanguage, isChangelogPath, isProsePath, isPythonMetadataPath } from './select-files.ts';

/** A searchable part of a package's file. */
export interface PackageSection extends Section {
  kind: 'prose' | 'declaration' | 'source';
  path: string;
  line: number;
  /** The headings above the text, or the declaration's name. */
  label: string;
  /** The length of the code block with the signature at the start of `text`, which every excerpt includes. */
  signatureChars: number;
  /** For the source of a public declaration: the number of its first lines that are the signature. */
  signatureLineCount?: number;
  isFromRepository?: boolean;
}

export interface PackageIndex {
  sections: PackageSection[];
  declarations: (Pick<Declaration, 'name' | 'signature' | 'line' | 'isPublic'> & { path: string })[];
}

/** Priors for ranking. Documentation that was written for users comes first, and code that explains itself last. */
const WEIGHTS = { changelog: 0.7, undocumented: 0.75, source: 0.65, private: 0.6, internalPath: 0.75 };
const INTERNAL_PATH = /(?:^|\/)(?:_?internals?|deprecated|legacy|examples?|v\d)\//;
const MARKDOWN_PATH = /\.(?:mdx?|markdown)$/i;
/** A longer doc comment is split at its headings and paragraphs. */
const MAX_UNSPLIT_CHARS = 2_200;
const MAX_SIGNATURE_CHARS = 900;
const MAX_SOURCE_SIGNATURE_CHARS = 600;

function convertToMarkdown(path: string, text: string): string {
  if (isPythonMetadataPath(path)) {
    const headers = text.slice(0, text.indexOf('\n\n') >>> 0);
    const body = clearLines(headers) + text.slice(headers.length);
    return /^Description-Content-Type: text\/markdown/im.test(headers)
      ? body
      : convertRstHeadings(removeRstComments(body));
  }
  if (path.endsWith('.adoc')) return convertAsciiDoc(text);
  if (MARKDOWN_PATH.test(path)) return text;
  return convertRstHeadings(path.endsWith('.rst') ? removeRstComments(text) : text);
}

/** Returns a prose file as markdown with the same line numbers, without the text that a reader would not see. */
export function convertProse(path: string, text: string): string {
  const isRendered = MARKDOWN_PATH.test(path) || isPythonMetadataPath(path);
  return cleanMarkdown(convertToMarkdown(path, text), { isRendered, showsScripts: false, keepsLineNumbers: true });
}

export const cleanSource = (text: string): string =>
  hasInvisibleCharacters(text) ? escapeInvisibleCharacters(text, false) : text;

/** Returns the sections of `markdown` with their line offsets. */
function splitWithLines(markdown: string): { headings: string[]; text: string; lineOffset: number }[] {
  let [offset, lineOffset] = [0, 0];
  return splitSections(markdown).map(({ start, end, headings, entryName }) => {
    lineOffset += markdown.slice(offset, start).split('\n').length - 1;
    offset = start;
    return { headings: entryName ? [...headings, entryName] : headings, text: markdown.slice(start, end), lineOffset };
  });
}

/** The file's name, or its directory's if the name is conventional. */
function getModuleName(path: string): string {
  const [stem = ''] = posix.basename(path).split('.');
  const isConventional = /^(?:index|mod|lib|doc|__init__|package-info|readme|metadata)$/i.test(stem);
  return isConventional ? posix.basename(posix.dirname(path)).replace(/^(?:\.|src|dist|.*-info)$/, '') : stem;
}

function indexProse(path: string, text: string): PackageSection[] {
  const moduleName = getModuleName(path);
  return splitWithLines(convertProse(path, text)).map(({ headings, text, lineOffset }) => {
    const label = headings.slice(-3).join(' › ');
    const isRelease = isChangelogPath(path) || headings.some((heading) => /^\W*v?\d+\.\d+\.\d/.test(heading));
    const weight = isRelease ? WEIGHTS.changelog : 1;
    const title = `${moduleName} ${headings.slice(-2).join(' ')}`;
    return { kind: 'prose', path, line: lineOffset + 1, label, title, text, signatureChars: 0, weight };
  });
}

function indexDeclaration(path: string, language: string, declaration: Declaration): PackageSection[] {
  const { name, signature, documentation, source, line, isPublic } = declaration;
  // In JavaScript, a documented declaration is usually exported by a later statement.
  const isVisible =
    isPublic || (/^[jt]s$/.test(language) && documentation !== '' && !/@(?:api )?private/.test(documentation));
  const weight = (isVisible ? 1 : WEIGHTS.private) * (INTERNAL_PATH.test(path) ? WEIGHTS.internalPath : 1);
  const title = name || getModuleName(path);
  const common = { path, line, label: name, title };
  const sections: PackageSection[] = [];
  if (documentation || (isPublic && !source)) {
    const shortSignature =
      signature.length > MAX_SIGNATURE_CHARS ? `${signature.slice(0, MAX_SIGNATURE_CHARS)} …` : signature;
    const prefix = signature && `${formatCodeBlock(shortSignature, language)}\n`;
    const parts = documentation.length > MAX_UNSPLIT_CHARS ? splitWithLines(documentation) : [];
    for (const { headings, text, lineOffset } of parts[0]
      ? parts
      : [{ headings: [], text: documentation, lineOffset: 0 }])
      sections.push({
        kind: 'declaration',
        path,
        line: signature ? line : line + lineOffset,
        label: [name, ...headings].filter(Boolean).join(' › '),
        title: [title, ...headings].join(' '),
        text: prefix + text,
        signatureChars: prefix.length,
        weight: documentation ? weight : weight * WEIGHTS.undocumented,
      });
  }
  if (source) {
    const text = formatCodeBlock(source, language);
    // The source starts after the decorators and attributes.
    const signatureLineCount =
      isPublic && signature.length <= MAX_SOURCE_SIGNATURE_CHARS
        ? signature.replace(/^[@#].*\n(?:[ )].*\n)*/gm, '').split('\n').length
        : 0;
    sections.push({
      ...common,
      kind: 'source',
      text,
      signatureChars: 0,
      signatureLineCount,
      weight: weight * WEIGHTS.source,
    });
  }
  return sections;
}

/** Splits documents at their headings and source files at their declarations. A file that repeats another is skipped. */
export function indexFiles(files: Map<string, string>): PackageIndex {
  const index: PackageIndex = { sections: [], declarations: [] };
  const seenTexts = new Set<string>();
  for (const [path, text] of files) {
    if (seenTexts.has(text)) continue;
    seenTexts.add(text);
    const language = detectLanguage(path);
    if (!language) {
      for (const section of isProsePath(path) ? indexProse(path, text) : []) index.sections.push(section);
      continue;
    }
    const braceLanguage = BRACE_LANGUAGES[language];
    const source = cleanSource(text);
    for (const declaration of braceLanguage ? parseBraceSource(source, braceLanguage) : parsePythonSource(source)) {
      const { name, signature, line, isPublic } = declaration;
      if (name) index.declarations.push({ name, signature, path, line, isPublic });
      for (const section of indexDeclaration(path, language, declaration)) index.sections.push(section);
    }
  }
  return index;
}
