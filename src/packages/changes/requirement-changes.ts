// Compares what two releases' manifests require. Release notes often omit it, and no declaration shows it.
import { isPythonMetadataPath } from '../documents/select-files.ts';
import { getEntries, getString, parseOptional } from '../structured-text.ts';
import type { PackageType } from '../types.ts';
import { formatCode } from './declaration-changes.ts';

type Files = Map<string, string>;
type Requirement = [name: string, value: unknown];

const MAX_LISTED_DEPENDENCIES = 10;

function readNpmRequirements(files: Files): Requirement[] {
  const manifest = parseOptional(files.get('package.json'));
  const listEntries = (key: string): Requirement[] =>
    getEntries(manifest, key).map(([name, value]) => [`${key}.${name}`, value]);
  return [...listEntries('engines'), ['type', getString(manifest, 'type')], ...listEntries('peerDependencies')];
}

const REQUIREMENT_READERS: Record<PackageType, (files: Files) => Requirement[]> = {
  npm: readNpmRequirements,
  pypi(files) {
    const metadata = files.get(files.keys().find(isPythonMetadataPath) ?? '');
    return [['Requires-Python', metadata?.match(/^Requires-Python: *(.+)/m)?.[1]]];
  },
  cargo: (files) => [['rust-version', files.get('Cargo.toml')?.match(/^rust-version *= *"(.+?)"/m)?.[1]]],
  golang: (files) => [['go', files.get('go.mod')?.match(/^go +(\S+)/m)?.[1]]],
  // The Java version is usually a property of a parent POM.
  maven: () => [],
};

const formatValue = (value: unknown): string =>
  typeof value === 'string' ? formatCode(value.replace(/\s+/g, ' ')) : 'unset';

/** Returns a Markdown section, or an empty string if no requirement changed. */
export function formatRequirementChanges(type: PackageType, oldFiles: Files, newFiles: Files): string {
  const readRequirements = REQUIREMENT_READERS[type];
  const [oldValues, newValues] = [new Map(readRequirements(oldFiles)), new Map(readRequirements(newFiles))];
  const items = [...new Set([...newValues.keys(), ...oldValues.keys()])].flatMap((name) => {
    const [oldValue, newValue] = [oldValues, newValues].map((values) => formatValue(values.get(name)));
    return oldValue === newValue ? [] : `- ${formatValue(name)} was ${oldValue} and is now ${newValue}`;
  });
  return items.length > 0 ? `## Changed requirements\n\n${items.join('\n')}` : '';
}

/** Returns a caveat for the removed declarations if the newer npm release has new dependencies, or an empty string. */
export function describeAddedDependencies(oldFiles: Files, newFiles: Files): string {
  const readNames = (files: Files): Set<string> =>
    new Set(getEntries(parseOptional(files.get('package.json')), 'dependencies').map(([name]) => name));
  const names = [...readNames(newFiles).difference(readNames(oldFiles))];
  const labels = names.slice(0, MAX_LISTED_DEPENDENCIES).map(formatValue).join(', ');
  return labels && `A declaration above may instead have moved to a new dependency, such as ${labels}.`;
}
