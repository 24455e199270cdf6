// Node writes its compile cache before a file runs, so the cache holds only the functions that V8 compiled eagerly.
// V8 compiles a function expression eagerly if it is in parentheses, so this plugin puts functions into that form.
import { type Plugin, RolldownMagicString } from 'rolldown';
import { type ESTree, parseSync, Visitor } from 'rolldown/utils';

/** A longer chunk is a library of which a call uses little. Loading all its bytecode would cost more than it saves. */
const MAX_CHUNK_CHARS = 250_000;

const DEFINE_METHOD =
  'var $defineMethod=((target,name,value)=>Object.defineProperty(target.prototype,name,{value,writable:true,configurable:true}));';

const formatFunctionKeyword = ({ async, generator }: ESTree.Function): string =>
  `${async ? 'async ' : ''}function${generator ? '*' : ''}`;

/** A method that is defined in a static block does not exist yet for the static initializers before it. */
const hasStaticInitializer = ({ body }: ESTree.ClassBody): boolean =>
  body.some((member) => member.type === 'StaticBlock' || (member.type === 'PropertyDefinition' && member.static));

/** Returns `code`, a strict CommonJS file, with the same behavior and with its functions in parentheses. */
export function parenthesizeFunctions(code: string): string {
  const { program } = parseSync('chunk.cjs', code, { preserveParens: false });
  const output = new RolldownMagicString(code);
  const prologueEnd = program.body.findLast((statement) => 'directive' in statement)?.end ?? 0;
  const methodValues = new Set<ESTree.Node>();

  function parenthesizeExpression(node: ESTree.Node): void {
    if (!methodValues.has(node)) output.prependRight(node.start, '(').appendLeft(node.end, ')');
  }

  function convertMethod({ kind, key, value, computed, static: isStatic, start, end }: ESTree.MethodDefinition): void {
    if (kind !== 'method' || isStatic || computed || key.type !== 'Identifier') return;
    if (/\bsuper\b/.test(code.slice(start, end))) return;
    output.update(
      start,
      value.start,
      `static{$defineMethod(this,"${key.name}",(${formatFunctionKeyword(value)} ${key.name}$method`,
    );
    output.appendLeft(end, '))}');
  }

  new Visitor({
    ClassBody(node) {
      for (const member of node.body) {
        if (member.type !== 'MethodDefinition') continue;
        methodValues.add(member.value);
        if (!hasStaticInitializer(node)) convertMethod(member);
      }
    },
    Property(node) {
      if (node.method || node.kind !== 'init') methodValues.add(node.value);
    },
    FunctionExpression: parenthesizeExpression,
    ArrowFunctionExpression: parenthesizeExpression,
  }).visit(program);

  output.appendLeft(prologueEnd, `;${DEFINE_METHOD}`);
  for (const node of program.body) {
    if (node.type !== 'FunctionDeclaration' || !node.id) continue;
    output.update(node.start, node.id.end, `var ${node.id.name}=(${formatFunctionKeyword(node)}`);
    output.appendLeft(node.end, ');');
    // A declaration is hoisted, so its replacement must precede every statement.
    if (node.start !== prologueEnd) output.move(node.start, node.end, prologueEnd);
  }
  return output.toString();
}

export const eagerFunctionsPlugin: Plugin = {
  name: 'eager-functions',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle))
      if (file.type === 'chunk' && file.code.length <= MAX_CHUNK_CHARS) file.code = parenthesizeFunctions(file.code);
  },
};
