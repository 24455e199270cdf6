// Launchers run before the version check, so they use no recent API and are compiled for old syntax.

function isOlderThan(version: string, minMajor: number, minMinor: number): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major < minMajor || (major === minMajor && minor < minMinor);
}

/** A one-line message if this Node or Bun is too old. Bun before 1.5 ignores HTTP agents, and with them the proxy. */
export function describeUnsupportedRuntime(): string | undefined {
  const { bun, node } = process.versions;
  if (bun ? !isOlderThan(bun, 1, 5) : !isOlderThan(node, 26, 0)) return undefined;
  const current = bun ? `Bun ${bun}` : `Node ${node}`;
  return `lookglass requires Node 26 or later (or Bun 1.5 or later), but ${process.execPath} is ${current}.`;
}
