const VERSION = String.raw`v?\d+(?:\.\d+){0,2}(?:[-+a-z][\w.-]*)?|latest`;
const NPM_SPECIFIER = new RegExp(String.raw`^(?:npm:)?(@[\w.-]+/[\w.-]+(?:@(?:${VERSION}))?|[\w.-]+@(?:${VERSION}))$`);

/** If `input` names a package in a package manager's syntax, such as `ky@1.7.2`, returns its package URL. */
export function suggestPackageUrl(input: string): string | undefined {
  if (input.startsWith('https://')) return undefined;
  const npmSpecifier = input.match(NPM_SPECIFIER)?.[1];
  if (npmSpecifier) return `pkg:npm/${npmSpecifier}`;
  if (/^[\w.-]+==\d[\w.]*$/.test(input)) return `pkg:pypi/${input.replace('==', '@')}`;
  if (/^[\w.-]+:[a-z][\w.-]*:\d[\w.-]*$/i.test(input)) return `pkg:maven/${input.replace(':', '/').replace(':', '@')}`;
  return /^(?:npm|pypi|cargo|golang|maven)[:/][\w@][\w@./:+-]*$/.test(input)
    ? `pkg:${input.replace(/[:/]/, '/')}`
    : undefined;
}
