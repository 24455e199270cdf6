/** Wraps `code` in a fence that is longer than any run of backticks inside it. */
export function formatCodeBlock(code: string, language = ''): string {
  const longestRunLength = (code.match(/`{3,}/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = '`'.repeat(longestRunLength + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

/** Like `formatCodeBlock`, for a text whose final line break ends its last line, as in a file. */
export const formatFencedCode = (code: string, language: string): string =>
  formatCodeBlock(code.replace(/\r?\n$/, ''), language);
