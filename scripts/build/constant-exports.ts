import type { Plugin } from 'rolldown';
import { parseSync } from 'rolldown/utils';

const EXPORT_GETTER =
  /^Object\.defineProperty\(exports, ['"]([\w$]+)['"], \{\s*enumerable: true,\s*get: function \(\) \{\s*return ([\w$]+);\s*\}\s*\}\);/gm;

/** Lists the top-level constants and functions of `code` that are never assigned again. */
function listConstantNames(code: string): Set<string> {
  const assignedNames = new Set(code.match(/[\w$]+(?= = )/g));
  const names = parseSync('chunk.cjs', code).program.body.flatMap((node) => {
    if (node.type === 'FunctionDeclaration') return node.id && !assignedNames.has(node.id.name) ? node.id.name : [];
    if (node.type !== 'VariableDeclaration' || node.kind !== 'const') return [];
    return node.declarations.flatMap(({ id }) => (id.type === 'Identifier' ? id.name : []));
  });
  return new Set(names);
}

/** Rolldown exports every binding of a chunk through a getter, which costs a call for each use in another chunk. */
export const constantExportsPlugin: Plugin = {
  name: 'constant-exports',
  renderChunk(code) {
    const constantNames = listConstantNames(code);
    return code.replace(EXPORT_GETTER, (getter, exportName: string, localName: string) =>
      constantNames.has(localName) ? `exports.${exportName} = ${localName};` : getter,
    );
  },
};
