import { createZipArchiveSync, gzipSync, ZipEntry } from 'node:zlib';
import { packTar } from 'modern-tar';

/** Values are file contents, or `{ link }` for a symbolic link. */
type Files = Record<string, string | Buffer | { link: string }>;

export async function buildTarball(files: Files, prefix = '') {
  const entries = Object.entries(files).map(([path, content]) =>
    typeof content === 'object' && 'link' in content
      ? { header: { name: prefix + path, size: 0, type: 'symlink' as const, linkname: content.link } }
      : { header: { name: prefix + path, size: Buffer.byteLength(content) }, body: Buffer.from(content) },
  );
  return gzipSync(await packTar(entries));
}

export function buildZip(files: Files, prefix = '') {
  const entries = Object.entries(files).map(([path, content]) =>
    typeof content === 'object' && 'link' in content
      ? ZipEntry.createSymlink(prefix + path, content.link)
      : ZipEntry.createSync(prefix + path, Buffer.from(content)),
  );
  return Buffer.concat([...createZipArchiveSync(entries)]);
}
