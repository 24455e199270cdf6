// Mock registries for all five ecosystems. test/system/packages checks them against the real clients.
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildTarball, buildZip } from './archives.ts';

export interface MockRelease {
  type: 'npm' | 'pypi' | 'cargo' | 'golang' | 'maven';
  name: string;
  version: string;
  files?: Record<string, string>;
  /** PyPI only: the files of a source distribution. */
  sourceFiles?: Record<string, string>;
  /** Fields of package.json, or text to append to the other ecosystems' manifests. */
  manifest?: object | string;
  /** A deprecation or yank message. */
  withdrawal?: string;
  /** Serves other bytes than the checksum describes. */
  isCorrupt?: boolean;
}

export function writeFiles(directory: string, files: Record<string, string | Buffer | object>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(directory, path), isRaw ? content : JSON.stringify(content));
  }
}

const escapeCapitals = (text) => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);

/** For each ecosystem: returns the bodies of one package's releases, by path. */
const BUILDERS = {
  async npm(name, releases, baseUrl, corrupt) {
    const [routes, versions] = [{}, {}];
    for (const release of releases) {
      const { version, files, manifest, withdrawal: deprecated } = release;
      const tarball = await buildTarball(
        { 'package.json': JSON.stringify({ name, version, ...manifest }), ...files },
        'package/',
      );
      const path = `${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
      const dist = { tarball: baseUrl + path, integrity: `sha512-${hash('sha512', tarball, 'base64')}` };
      versions[version] = { name, version, ...manifest, deprecated, dist };
      Object.assign(routes, { [path]: corrupt(release, tarball), [`${name}/${version}`]: versions[version] });
    }
    return { ...routes, [name]: { name, 'dist-tags': { latest: releases.at(-1).version }, versions } };
  },

  async pypi(name, releases, _baseUrl, corrupt) {
    const [routes, links] = [{}, []];
    for (const release of releases) {
      const { version, files, sourceFiles, manifest = '', withdrawal } = release;
      const stem = `${name.replaceAll('-', '_')}-${version}`;
      const metadata = `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${manifest}`;
      const wheelFiles = {
        ...files,
        [`${stem}.dist-info/METADATA`]: metadata,
        [`${stem}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${stem}.dist-info/RECORD`]: '',
      };
      const archives = { [`${stem}-py3-none-any.whl`]: buildZip(wheelFiles) };
      if (sourceFiles)
        archives[`${stem}.tar.gz`] = await buildTarball({ 'PKG-INFO': metadata, ...sourceFiles }, `${stem}/`);
      for (const [fileName, bytes] of Object.entries(archives)) {
        routes[`files/${fileName}`] = corrupt(release, bytes);
        const yanked = withdrawal === undefined ? '' : ` data-yanked="${withdrawal}"`;
        links.push(`<a href="../files/${fileName}#sha256=${hash('sha256', bytes)}"${yanked}>${fileName}</a>`);
      }
    }
    return { ...routes, [`${name}/`]: `<!DOCTYPE html><html><body>${links.join('')}</body></html>` };
  },

  async cargo(name, releases, baseUrl, corrupt) {
    const [routes, rows] = [{ 'config.json': { dl: `${baseUrl}download` } }, []];
    for (const release of releases) {
      const { version, files, manifest = '', withdrawal } = release;
      const cargoToml = `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n${manifest}`;
      const crate = await buildTarball({ 'Cargo.toml': cargoToml, 'src/lib.rs': '', ...files }, `${name}-${version}/`);
      routes[`download/${name}/${version}/download`] = corrupt(release, crate);
      const yanked = withdrawal !== undefined;
      rows.push(JSON.stringify({ name, vers: version, deps: [], cksum: hash('sha256', crate), features: {}, yanked }));
    }
    return { ...routes, [`${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: rows.join('\n') };
  },

  golang(name, releases) {
    const path = `${escapeCapitals(name)}/@v/`;
    const routes = { [`${path}list`]: releases.map(({ version }) => version).join('\n') };
    for (const { version, files, manifest = '' } of releases) {
      const goMod = `module ${name}\n\ngo 1.21\n${manifest}`;
      routes[`${path}${version}.info`] = { Version: version };
      routes[`${path}${version}.mod`] = goMod;
      routes[`${path}${version}.zip`] = buildZip({ 'go.mod': goMod, ...files }, `${name}@${version}/`);
    }
    return routes;
  },

  maven(name, releases, _baseUrl, corrupt) {
    const [group, artifact] = name.split(':');
    const path = `${group.replaceAll('.', '/')}/${artifact}`;
    const coordinates = `<groupId>${group}</groupId><artifactId>${artifact}</artifactId>`;
    const versions = releases.map(({ version }) => `<version>${version}</version>`).join('');
    const routes = {
      [`${path}/maven-metadata.xml`]: `<metadata>${coordinates}<versioning><versions>${versions}</versions></versioning></metadata>`,
    };
    for (const release of releases) {
      const { version, files, manifest = '' } = release;
      const stem = `${path}/${version}/${artifact}-${version}`;
      const pom = `<project><modelVersion>4.0.0</modelVersion>${coordinates}<version>${version}</version>${manifest}</project>`;
      Object.assign(routes, { [`${stem}.pom`]: pom, [`${stem}.pom.sha1`]: hash('sha1', pom) });
      if (!files) continue;
      const jar = buildZip(files);
      Object.assign(routes, {
        [`${stem}-sources.jar`]: corrupt(release, jar),
        [`${stem}-sources.jar.sha1`]: hash('sha1', jar),
      });
    }
    return routes;
  },
};

const corruptArchive = ({ isCorrupt }: MockRelease, bytes) =>
  isCorrupt ? Buffer.concat([bytes, Buffer.alloc(1)]) : bytes;

/** Returns a handler that serves each ecosystem under `ORIGIN/TYPE/`. */
export async function createRegistryHandler(origin: string, releases: MockRelease[]) {
  const bodies = new Map();
  for (const group of Map.groupBy(releases, ({ type, name }) => `${type} ${name}`).values()) {
    const [{ type, name }] = group;
    const routes = await BUILDERS[type](name, group, `${origin}/${type}/`, corruptArchive);
    for (const [path, body] of Object.entries(routes)) bodies.set(`/${type}/${path}`, body);
  }
  return (request, response) => {
    const body = bodies.get(decodeURIComponent(new URL(request.url, origin).pathname));
    if (body === undefined) return response.writeHead(404).end();
    if (Buffer.isBuffer(body)) return response.writeHead(200, { 'content-type': 'application/octet-stream' }).end(body);
    if (typeof body !== 'string')
      return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    response.writeHead(200, { 'content-type': body.startsWith('<!DOCTYPE') ? 'text/html' : 'text/plain' }).end(body);
  };
}

/** Writes each ecosystem's own configuration to `home`, and returns the environment variables of the others. */
export function configureMirrors(home: string, origin: string) {
  writeFiles(home, {
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "mirror"\n[source.mirror]\nregistry = "sparse+${origin}/cargo/"\n`,
    '.m2/settings.xml': `<settings><mirrors><mirror><id>mirror</id><mirrorOf>*</mirrorOf><url>${origin}/maven</url></mirror></mirrors></settings>`,
  });
  return { npm_config_registry: `${origin}/npm/`, PIP_INDEX_URL: `${origin}/pypi/`, GOPROXY: `${origin}/golang` };
}

const describeTimeout = (seconds) => `The idle timeout defaults to ${seconds} seconds.`;

/** One package for each ecosystem. `location` is the heading of the passage that states the timeout. */
export const SAMPLE_PACKAGES = [
  {
    type: 'npm',
    name: '@acme/pool',
    location: 'index.d.ts:2 · openPool',
    buildFiles: (text) => ({ 'index.d.ts': `/** ${text} */\nexport function openPool(size: number): Pool;\n` }),
  },
  {
    type: 'pypi',
    name: 'acme-pool',
    location: 'acme_pool/core.py:1 · open_pool',
    buildFiles: (text) => ({ 'acme_pool/core.py': `def open_pool(size: int):\n    """${text}"""\n` }),
  },
  {
    type: 'cargo',
    name: 'acme-pool',
    location: 'src/lib.rs:2 · open_pool',
    buildFiles: (text) => ({ 'src/lib.rs': `/// ${text}\npub fn open_pool(size: usize) {}\n` }),
  },
  {
    type: 'golang',
    name: 'example.com/Acme/pool',
    location: 'pool.go:4 · Open',
    buildFiles: (text) => ({ 'pool.go': `package pool\n\n// ${text}\nfunc Open(size int) {}\n` }),
  },
  {
    type: 'maven',
    name: 'org.acme:pool',
    location: 'org/acme/Pool.java:3 · Pool.open',
    buildFiles: (text) => ({
      'org/acme/Pool.java': `public class Pool {\n  /** ${text} */\n  public void open(int size) {}\n}\n`,
    }),
  },
].map(({ type, name, location, buildFiles }) => {
  const toVersion = (minor) => `${type === 'golang' ? 'v' : ''}1.${minor}.0`;
  const releases = [1, 2].map((minor) => ({
    type,
    name,
    version: toVersion(minor),
    files: buildFiles(describeTimeout(10 * minor)),
  }));
  return { type, name, location, releases, toVersion, url: `pkg:${type}/${name.replace(':', '/')}` };
});
