import { posix } from 'node:path';
import type { Element } from 'domhandler';
import { createFailure, type Failure, type Result } from '../../core/result.ts';
import { type ArchiveContents, readArchive } from '../archive/read-archive.ts';
import { decodeText } from '../charset.ts';
import { findXmlRootName } from '../detect-format.ts';
import { listChildren, parseXmlRoot } from '../xml.ts';

/** The unpacked size of a document's text parts. Parsing more would exceed a worker's memory limit. */
const PACKAGE_LIMITS = { maxBytes: 64 * 2 ** 20, maxEntries: 50_000 };
const MEDIA_PATH =
  /\.(?:png|jpe?g|gif|webp|bmp|tiff?|[ew]mf|svg|mp[34]|m4[av]|mov|wav|wmv|avi|[ot]tf|odttf|woff2?|fntdata)$|\/embeddings\//i;

export const ENCRYPTED = createFailure(
  'unsupported_type',
  'The document is encrypted.',
  'Look for a copy without a password or DRM.',
);
export const DAMAGED: Failure = createFailure(
  'bad_reply',
  'The document is damaged or truncated.',
  'Look for another copy of it.',
);

/** Reads the parts of a zip-based document, except for pictures, fonts and other media. */
export async function readParts(bytes: Uint8Array): Promise<Result<ArchiveContents>> {
  const contents = await readArchive(bytes, PACKAGE_LIMITS, (entries) =>
    entries.filter(({ path }) => !MEDIA_PATH.test(path)),
  );
  return contents.ok || contents.reason !== 'bad_reply' ? contents : DAMAGED;
}

export function parsePart(bytes: Uint8Array | undefined): Element | undefined {
  return bytes && parseXmlRoot(decodeText(bytes));
}

/** The text parts of a package, found by their root element, because their paths are only a convention. */
export class PackageParts {
  readonly #files: Map<string, Uint8Array>;
  readonly #pathsByRootName: Map<string | undefined, string[]>;

  constructor(files: Map<string, Uint8Array>) {
    this.#files = files;
    const getRootName = (path: string): string | undefined =>
      !path.endsWith('.bin')
        ? findXmlRootName(decodeText(files.get(path)?.subarray(0, 8192) ?? new Uint8Array()))
        : undefined;
    // The shortest path is first: a glossary and an embedded object have styles of their own.
    this.#pathsByRootName = Map.groupBy(
      [...files.keys()].sort((left, right) => left.length - right.length),
      getRootName,
    );
  }

  listPaths(...rootNames: string[]): string[] {
    return rootNames.flatMap((name) => this.#pathsByRootName.get(name) ?? []);
  }

  /** Omits the XML declaration, which may name an encoding other than that of an edited part. */
  readText(path: string): string {
    return decodeText(this.#files.get(path) ?? new Uint8Array()).replace(/^<\?xml.*?\?>/s, '');
  }

  /** Returns the relationships of the part at `path` by id. An internal target is a path in the package. */
  readRelationships(path: string): Map<string | undefined, string> {
    const directory = posix.dirname(path);
    const root = parsePart(this.#files.get(posix.join(directory, '_rels', `${posix.basename(path)}.rels`)));
    return new Map(
      listChildren(root).map(({ attribs: { Id: id, Target: target = '', TargetMode: mode } }) => [
        id,
        mode === 'External' ? target : posix.resolve('/', directory, target).slice(1),
      ]),
    );
  }

  parseFirst(...rootNames: string[]): Element | undefined {
    return parsePart(this.#files.get(this.listPaths(...rootNames)[0] ?? ''));
  }
}
