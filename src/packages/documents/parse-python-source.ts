import { type Declaration, getIndentWidth, joinDedentedLines, MAX_SOURCE_CHARS } from './declaration.ts';
import { convertRstHeadings } from './markup.ts';

interface LogicalLine {
  /** With its indentation. It has line breaks inside brackets and strings. */
  text: string;
  line: number;
}

interface Scope {
  declaration: Declaration;
  indentWidth: number;
  isFunction: boolean;
  /** The signature and the body without the docstring. */
  sourceLines: string[];
}

const TOKEN =
  /#.*|"""(?:\\.|\\\n|[^\\])*?(?:"""|$)|'''(?:\\.|\\\n|[^\\])*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\\\n|[()[\]{}\n]/g;
const DOCSTRING = /^[ru]?("""|'''|"|')(.*)\1$/is;
const DEFINITION = /^(?:async )?(def|class) (\w+)/;
const ASSIGNMENT = /^(?:self\.|type )?([A-Za-z_]\w*) ?(?::|=(?!=))/;
const BLOCK_KEYWORD = /^(?:else|try|finally|except|lambda)$/;
/** A parameter that is documented as `name: Annotated[type, Doc("""text""")]`. */
const ANNOTATED_PARAMETER = /(\w+): Annotated\[\s*([^"]{1,400}?),\s*Doc\(\s*"""(.*?)"""\s*\),?\s*(\])?/gs;
const MAX_ASSIGNMENT_CHARS = 600;

function* splitLogicalLines(source: string): Generator<LogicalLine> {
  let [start, depth, line] = [0, 0, 1];
  for (const { 0: token, index } of `${source}\n`.matchAll(TOKEN)) {
    if (token.length > 1) continue;
    if ('([{'.includes(token)) depth++;
    else if (')]}'.includes(token)) depth = Math.max(0, depth - 1);
    else if (token === '\n' && depth === 0) {
      const text = source.slice(start, index);
      if (text.trim()) yield { text: text.trimEnd(), line };
      line += text.split('\n').length;
      start = index + 1;
    }
  }
}

function formatDocstring(content: string): string {
  const [firstLine = '', ...otherLines] = content.split('\n');
  const separator = otherLines[0]?.trim() ? '\n' : '\n\n';
  return convertRstHeadings(`${firstLine.trim()}${separator}${joinDedentedLines(otherLines)}`.trim());
}

/** Returns the signature without `Doc(…)` annotations, and a declaration for each parameter that has one. */
function extractParameters(declaration: Declaration): Declaration[] {
  if (!declaration.signature.includes('Doc(')) return [];
  const parameters: Declaration[] = [];
  declaration.signature = declaration.signature.replace(ANNOTATED_PARAMETER, (_, name, type, text, bracket) => {
    const signature = `${name}: ${type.replace(/\s+/g, ' ')}`;
    parameters.push({
      ...declaration,
      name: `${declaration.name}(${name})`,
      signature,
      documentation: formatDocstring(text),
    });
    return bracket ? signature : `${name}: Annotated[${type}, `;
  });
  return parameters;
}

export function parsePythonSource(source: string): Declaration[] {
  const fileDeclaration: Declaration = { name: '', signature: '', documentation: '', line: 1, isPublic: true };
  const declarations = [fileDeclaration];
  const scopes: Scope[] = [];
  /** The declaration that a string on the next line would document. */
  let previous: Declaration | undefined = fileDeclaration;
  let decorators: string[] = [];
  let commentLines: string[] = [];

  const closeScopes = (indentWidth: number): void => {
    for (let scope = scopes.at(-1); scope && scope.indentWidth >= indentWidth; scope = scopes.at(-1)) {
      scopes.pop();
      const text = scope.isFunction ? joinDedentedLines(scope.sourceLines.join('\n').split('\n')) : '';
      if (scope.sourceLines.length > 1 && text && text.length <= MAX_SOURCE_CHARS) scope.declaration.source = text;
    }
  };

  for (const { text: indentedText, line } of splitLogicalLines(source)) {
    const text = indentedText.trimStart();
    if (text.startsWith('#')) {
      // Sphinx documents an attribute with the `#:` comments before it.
      if (text.startsWith('#:')) commentLines.push(text.slice(2));
      else if (scopes.at(-1)?.isFunction) scopes.at(-1)?.sourceLines.push(indentedText);
      continue;
    }
    const docstring = previous && DOCSTRING.exec(text)?.[2];
    if (previous && docstring !== undefined) {
      previous.documentation = formatDocstring(docstring);
      previous = undefined;
      continue;
    }
    previous = undefined;
    const indentWidth = getIndentWidth(indentedText);
    closeScopes(indentWidth);
    const parent = scopes.at(-1);
    const documentation = joinDedentedLines(commentLines);
    commentLines = [];
    if (parent?.isFunction) parent.sourceLines.push(indentedText);
    if (parent?.isFunction && !documentation) continue;
    const statement = joinDedentedLines(indentedText.split('\n'));
    if (text.startsWith('@')) {
      decorators.push(statement);
      continue;
    }
    const [, keyword, name = ASSIGNMENT.exec(text)?.[1]] = DEFINITION.exec(text) ?? [];
    if (name && !BLOCK_KEYWORD.test(name) && (keyword || !name.startsWith('__'))) {
      const owner = scopes.findLast(({ isFunction }) => !isFunction)?.declaration;
      const isLong = !keyword && statement.length > MAX_ASSIGNMENT_CHARS;
      previous = {
        name: owner ? `${owner.name}.${name}` : name,
        signature: isLong ? `${statement.split('\n')[0]} …` : [...decorators, statement.replace(/:$/, '')].join('\n'),
        documentation,
        line,
        isPublic: owner?.isPublic !== false && !/^_(?!_\w+__$)/.test(name),
      };
      declarations.push(previous, ...extractParameters(previous));
      if (keyword)
        scopes.push({ declaration: previous, indentWidth, isFunction: keyword === 'def', sourceLines: [indentedText] });
    }
    decorators = [];
  }
  closeScopes(0);
  return fileDeclaration.documentation ? declarations : declarations.slice(1);
}
