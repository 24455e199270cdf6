/** A double-quoted string, a single-quoted one, or a word that may be a key. No branch can fail, so the scan is linear. */
const TOKEN = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'([^'\\]*(?:\\[\s\S][^'\\]*)*)'?|([\w$]+)(:?)/g;

const requoteString = (body: string): string =>
  `"${body.replace(/\\[\s\S]|"/g, (sequence) => (sequence === "\\'" ? "'" : sequence === '"' ? '\\"' : sequence))}"`;

/** Rewrites a JavaScript literal with single quotes or unquoted keys as JSON. Any other code stays invalid JSON. */
export const convertLiteralToJson = (literal: string): string =>
  literal.replace(TOKEN, (token, singleQuoted?: string, word?: string, colon?: string) =>
    singleQuoted === undefined ? (colon ? `"${word}":` : token) : requoteString(singleQuoted),
  );

/** Returns `script` from its first `open` to its last `close`, which is the data of an index that is wrapped in a call. */
export const sliceLiteral = (script: string, open: string, close: string): string =>
  script.slice(script.indexOf(open), script.lastIndexOf(close) + 1);
