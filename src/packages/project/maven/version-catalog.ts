import { asRecord, asString, asStrings, getTable } from '../project-files.ts';
import { parseToml } from '../toml.ts';

export interface Coordinates {
  /** `GROUP:ARTIFACT`. */
  name: string;
  /** As declared: it may be a range or empty. */
  version: string;
  file: string;
}

/** Parses `GROUP:ARTIFACT[:VERSION[:CLASSIFIER]][@EXTENSION]`. */
export function parseCoordinates(notation: string, file: string): Coordinates {
  const [group, artifact, version = ''] = notation.replace(/@\w+$/, '').split(':');
  return { name: `${group}:${artifact}`, version: version.replace(/!!$/, ''), file };
}

/** Parses libs.versions.toml. The keys are accessors without `libs.`, such as `slf4j.api` or `bundles.logging`. */
export function parseVersionCatalog(text: string, file: string): Map<string, Coordinates[]> {
  const catalog = parseToml(text);
  const toAccessor = (alias: string): string => alias.replace(/[-_]/g, '.');
  function getVersion(value: unknown): string {
    const { ref } = asRecord(value);
    const constraint = typeof ref === 'string' ? getTable(catalog, 'versions')[ref] : value;
    const { prefer, strictly, require } = asRecord(constraint);
    return asString(constraint) ?? asString(prefer ?? strictly ?? require) ?? '';
  }
  const entries = new Map<string, Coordinates[]>();
  for (const [alias, value] of Object.entries(getTable(catalog, 'libraries'))) {
    const { module, group, name, version } = asRecord(value);
    const notation =
      asString(value) ?? `${asString(module) ?? `${asString(group)}:${asString(name)}`}:${getVersion(version)}`;
    entries.set(toAccessor(alias), [parseCoordinates(notation, file)]);
  }
  for (const [alias, value] of Object.entries(getTable(catalog, 'plugins'))) {
    const { id, version } = asRecord(value);
    const [pluginId, pluginVersion = getVersion(version)] = (asString(value) ?? asString(id) ?? '').split(':');
    entries.set(`plugins.${toAccessor(alias)}`, [{ name: pluginId ?? '', version: pluginVersion, file }]);
  }
  for (const [alias, members] of Object.entries(getTable(catalog, 'bundles'))) {
    const libraries = asStrings(members).flatMap((member) => entries.get(toAccessor(member)) ?? []);
    entries.set(`bundles.${toAccessor(alias)}`, libraries);
  }
  return entries;
}
