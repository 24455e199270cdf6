import { dirname } from 'node:path';
import { createSyntaxError } from '../project-files.ts';
import type { Resolution } from '../types.ts';
import { type NpmLockfile, parseSpecifier, splitDescriptor, splitIntegrity } from './specifier.ts';

type YarnEntry = { descriptors: string[]; fields: Map<string, string> };

/** Both Yarn 1's own syntax and the YAML of later versions have one unindented line for each entry, then `key value`. */
function parseEntries(text: string): YarnEntry[] {
  const entries: YarnEntry[] = [];
  for (const { 0: line, index } of text.matchAll(/^(?:[^\s#]| {2}[a-z]).*/gm)) {
    const content = line.trim().replaceAll('"', '');
    if (line.startsWith(' ')) {
      const [, key = '', value = ''] = /^(\w+):? (.*)/.exec(content) ?? [];
      entries.at(-1)?.fields.set(key, value);
      // YAML writes a key of more than 1,024 characters as `? KEY`, with the first field after a `:` on the next line.
    } else if (content.endsWith(':') || content.startsWith('? ')) {
      entries.push({ descriptors: content.replace(/^\? |:$/, '').split(', '), fields: new Map() });
    } else if (!/^:|^---$/.test(content)) throw createSyntaxError(text, index);
  }
  return entries;
}

/** Yarn 1: `resolved` is a URL, and the descriptor names the target of an alias. */
function resolveClassicEntry({ descriptors, fields }: YarnEntry, directory: string): Omit<Resolution, 'file'> {
  const declared = parseSpecifier(...splitDescriptor(descriptors[0] ?? ''), directory);
  const resolved = fields.get('resolved');
  const source =
    resolved && declared.origin.kind === 'default' ? parseSpecifier(declared.name, resolved, directory) : declared;
  return { ...source, checksums: splitIntegrity(fields.get('integrity')) };
}

export function parseYarnLock(text: string, file: string): NpmLockfile {
  const directory = dirname(file);
  const byDescriptor = new Map<string, Resolution>();
  for (const entry of parseEntries(text)) {
    // Only Yarn 2 and later have `resolution`. Their checksum is that of Yarn's zip file, so it is of no use.
    const locator = entry.fields.get('resolution');
    const source = locator
      ? parseSpecifier(...splitDescriptor(locator), directory)
      : resolveClassicEntry(entry, directory);
    const version = source.origin.kind === 'local' ? undefined : (entry.fields.get('version') ?? source.version);
    const resolution = { ...source, version, file };
    for (const descriptor of entry.descriptors) byDescriptor.set(descriptor.replace(/::.*/, ''), resolution);
  }
  byDescriptor.delete('__metadata');
  const resolutions = [...new Set(byDescriptor.values())];
  const byName = Map.groupBy(resolutions, ({ name }) => name);
  return {
    resolutions,
    resolveDependency(_memberPath, alias, specifier) {
      const resolution = byDescriptor.get(`${alias}@${specifier}`) ?? byDescriptor.get(`${alias}@npm:${specifier}`);
      if (resolution || parseSpecifier(alias, specifier, directory).origin.kind !== 'default') return resolution;
      // A catalog or a `resolutions` override replaces the declared range.
      const candidates = byName.get(alias) ?? [];
      return new Set(candidates.map(({ version }) => version)).size === 1 ? candidates[0] : undefined;
    },
  };
}
