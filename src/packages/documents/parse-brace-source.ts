// Finds declarations by line and indentation. Published source is formatted, and unlike a tokenizer this cannot be
// derailed by syntax that it does not know: a misread line affects one declaration.
import { type Declaration, getIndentWidth, joinDedentedLines, MAX_SOURCE_CHARS } from './declaration.ts';
import type { BraceLanguage, EnclosingDeclaration } from './languages.ts';
import { stripBlockComment } from './markup.ts';

interface Scope extends EnclosingDeclaration {
  declaration: Declaration;
  indentWidth: number;
  /** In a function, only documented lines are declarations, as in a module that is wrapped in one. */
  isFunction: boolean;
  hasDocumentedMember: boolean;
}

const MAX_SIGNATURE_LINES = 30;
/** A longer line is generated or minified. */
const MAX_LINE_CHARS = 1_500;
const MIN_UNATTACHED_CHARS = 200;
const FUNCTION_KEYWORD = /^(?:function|fn|func|fun|def|macro_rules!)$/;
const TYPE_KEYWORD = /^(?:class|@?interface|type|enum|struct|union|trait|impl|record|object)$/;
const STATEMENT = /^(?:if|for|while|switch|return|throw|import|try|else|do|case|static \{|super|this)\b(?![?:])/;
const LICENSE_HEADER = /copyright|@license|SPDX-License/i;

function countOpenParentheses(line: string): number {
  let depth = 0;
  for (const [token] of line.matchAll(/"[^"]*"|'.'|\/\/.*|[()[\]]/g))
    if (token.length === 1) depth += token === '(' || token === '[' ? 1 : -1;
  return depth;
}

/** Returns the index of the last line of the signature or attribute that starts at `first`. */
function findSignatureEnd(lines: string[], first: number): number {
  const indentWidth = getIndentWidth(lines[first] ?? '');
  let depth = 0;
  for (let index = first; index < first + MAX_SIGNATURE_LINES; index++) {
    const [line = '', nextLine = ''] = [lines[index], lines[index + 1]];
    depth += countOpenParentheses(line);
    const next = nextLine.trimStart();
    // The parameters or members that follow have their own documentation.
    if (next.startsWith('/**') || next.startsWith('///')) return index;
    if (depth > 0) continue;
    const isContinued = next && (getIndentWidth(nextLine) > indentWidth || /^(?:where\b|\{$|>)/.test(next));
    if (!isContinued || /[{;](?:\s*\/\/.*)?$/.test(line)) return index;
  }
  return first;
}

/** Returns the index of the last line from `first` on that is followed by one for which `isContinued` is false. */
function findRunEnd(lines: string[], first: number, isContinued: (index: number) => boolean): number {
  let index = first;
  while (index + 1 < lines.length && isContinued(index + 1)) index++;
  return index;
}

export function parseBraceSource(source: string, language: BraceLanguage): Declaration[] {
  const { docLineMarker, attribute, convertComment = (comment) => comment } = language;
  /** In Go, any comment directly above a declaration documents it. */
  const hasPlainDocComments = docLineMarker?.test('// ');
  const lines = source.split('\n');
  const declarations: Declaration[] = [];
  const scopes: Scope[] = [];
  let comment = '';
  let commentLine = 0;
  let attributes: string[] = [];

  const addFileDocumentation = (): void => {
    if (comment && !LICENSE_HEADER.test(comment.slice(0, 300))) {
      const documentation = convertComment(comment);
      declarations.push({ name: '', signature: '', documentation, line: commentLine, isPublic: true });
    }
    comment = '';
  };

  const closeScopes = (indentWidth: number, index: number): void => {
    for (let scope = scopes.at(-1); scope && scope.indentWidth >= indentWidth; scope = scopes.at(-1)) {
      scopes.pop();
      const { declaration, hasDocumentedMember } = scope;
      const hasClosingLine = scope.indentWidth === indentWidth && /^\s*[})\]]/.test(lines[index] ?? '');
      const lineCount = index + Number(hasClosingLine) - declaration.line + 1;
      if (hasDocumentedMember || lineCount > MAX_SOURCE_CHARS / 20) continue;
      const text = joinDedentedLines(lines.slice(declaration.line - 1, declaration.line - 1 + lineCount));
      if (text.length <= MAX_SOURCE_CHARS) declaration.source = text;
    }
  };

  /** Returns the index of the last line that it consumed. */
  const parseDeclaration = (text: string, index: number, indentWidth: number): number => {
    const parent = scopes.at(-1);
    if (parent?.isFunction && (!comment || hasPlainDocComments)) return index;
    const canBeMember = (parent || comment) && !STATEMENT.test(text);
    const groups = (language.declaration.exec(text) ?? (canBeMember ? language.member.exec(text) : null))?.groups;
    if (!groups) return index;
    const { keyword = '', name = '', receiver } = groups;
    if (keyword === 'package') {
      addFileDocumentation();
      return index;
    }
    const isGroup = keyword !== '' && text.endsWith(' (') && !name;
    const last = isGroup ? index : findSignatureEnd(lines, index);
    const head = joinDedentedLines(lines.slice(index, last + 1));
    const isHidden = attributes.some((line) => /doc\(hidden\)|cfg\((?:all\()?test/.test(line));
    const enclosing = parent?.isFunction ? undefined : parent;
    const declaration: Declaration = {
      name: [receiver ?? enclosing?.declaration.name, name].filter(Boolean).join('.'),
      signature: [...attributes.filter((line) => /deprecated/i.test(line)), head.replace(/\s*\{$/, '')].join('\n'),
      documentation: comment && convertComment(comment),
      line: index + 1,
      isPublic:
        !isHidden && !/@(?:internal|private|api private)\b/.test(comment) && language.isPublic(text, name, enclosing),
    };
    // An `impl` block names a type that is declared elsewhere.
    if (keyword !== 'impl' || comment || text.includes(' for ')) declarations.push(declaration);
    if (parent && comment) parent.hasDocumentedMember = true;
    const hasNestedLines = getIndentWidth(lines[last + 1] ?? '') > indentWidth && lines[last + 1]?.includes('/**');
    if (hasNestedLines || /[{(](?:\s*\/\/.*)?$/.test(lines[last] ?? '')) {
      const isFunction =
        FUNCTION_KEYWORD.test(keyword) || (!TYPE_KEYWORD.test(keyword) && /\)[^:]*$|\): |=>/.test(head));
      const { isPublic } = declaration;
      scopes.push({ declaration, keyword, isPublic, indentWidth, isFunction, hasDocumentedMember: false });
    }
    return last;
  };

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const text = line.trim();
    if (!text) {
      if (hasPlainDocComments) comment = '';
      continue;
    }
    const first = index;
    if (text.startsWith('/*')) {
      index = findRunEnd(lines, first, (next) => !lines[next - 1]?.includes('*/'));
      const isDocComment = /^\/\*[*!](?!\/)/.test(text) || lines[index + 1]?.startsWith('package ');
      if (!isDocComment) continue;
      // Two comments in a row: the first one describes the file, or is a type definition.
      if (scopes.length === 0) addFileDocumentation();
      [comment, commentLine] = [stripBlockComment(lines.slice(first, index + 1)), first + 1];
      if (text[2] === '!' || LICENSE_HEADER.test(comment.slice(0, 100))) addFileDocumentation();
    } else if (docLineMarker?.test(text)) {
      const isSameKind = (next: string): boolean => docLineMarker.test(next) && (next[2] === '!') === (text[2] === '!');
      index = findRunEnd(lines, first, (next) => isSameKind(lines[next]?.trimStart() ?? ''));
      const commentLines = lines.slice(first, index + 1).map((each) => each.trimStart().replace(docLineMarker, ''));
      if (!comment) commentLine = first + 1;
      comment += (comment && '\n') + commentLines.join('\n');
      if (text[2] === '!') addFileDocumentation();
    } else if (attribute?.test(text) && !language.declaration.test(text)) {
      if (countOpenParentheses(text) > 0) index = findSignatureEnd(lines, first);
      attributes.push(joinDedentedLines(lines.slice(first, index + 1)));
    } else if (!text.startsWith('//')) {
      const indentWidth = getIndentWidth(line);
      // An unindented line in a string or a disabled region ends nothing.
      if (indentWidth > 0 || comment || /^[})\]]/.test(text) || language.declaration.test(text))
        closeScopes(indentWidth, index);
      const declarationCount = declarations.length;
      if (text.length <= MAX_LINE_CHARS) index = parseDeclaration(text, index, indentWidth);
      // A doc comment without a recognized declaration describes the file, or an item that a macro generates.
      const isUnattached = declarations.length === declarationCount;
      if (isUnattached && (declarationCount === 0 || (!hasPlainDocComments && comment.length > MIN_UNATTACHED_CHARS)))
        addFileDocumentation();
      [comment, attributes] = ['', []];
    }
  }
  closeScopes(0, lines.length);
  return declarations;
}
