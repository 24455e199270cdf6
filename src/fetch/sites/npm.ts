import * as v from 'valibot';
import { getBareHostname } from '../../config/normalize.ts';
import type { CallContext } from '../../core/call-context.ts';
import { createFailure, type Result } from '../../core/result.ts';
import { isLocalHost } from '../../net/ip-address.ts';
import { parseJsonBody } from '../../net/json.ts';
import { getConfiguredProxy } from '../../net/proxy-selection.ts';
import type { Runtime } from '../../runtime.ts';
import { resolveNpmRegistry } from '../../services/npm.ts';
import { parseDate } from '../../text/parse-date.ts';
import { parseApiResponse } from '../readers/api-response.ts';
import type { RawPage, ReadPage } from '../readers/reader.ts';
import { sendFetchRequest } from '../send-request.ts';
import { buildMarkdownPage, formatFieldList } from './markdown-builder.ts';

/** The packument (registry document) of a package with thousands of versions has tens of megabytes. */
const MAX_PACKUMENT_BYTES = 64 * 1024 * 1024;
const SEARCH_HINT = 'Search for it with source: "npm".';

// Published manifests contain values of every type, and one invalid field must not fail the page.
const LenientStringSchema = v.fallback(v.optional(v.string()), undefined);
const LenientRecordSchema = v.fallback(v.record(v.string(), v.string()), {});
const ManifestSchema = v.object({
  description: LenientStringSchema,
  readme: LenientStringSchema,
  license: LenientStringSchema,
  homepage: LenientStringSchema,
  deprecated: LenientStringSchema,
  repository: v.fallback(v.optional(v.union([v.string(), v.object({ url: v.string() })])), undefined),
  engines: LenientRecordSchema,
  dependencies: LenientRecordSchema,
  peerDependencies: LenientRecordSchema,
  devDependencies: LenientRecordSchema,
});
const PackumentSchema = v.object({
  ...ManifestSchema.entries,
  name: v.string(),
  'dist-tags': LenientRecordSchema,
  versions: v.record(v.string(), v.unknown()),
  time: LenientRecordSchema,
});
type Packument = v.InferOutput<typeof PackumentSchema>;

const DeprecatedManifestSchema = v.object({ deprecated: v.pipe(v.string(), v.nonEmpty()) });
const RegistryErrorSchema = v.object({ error: v.string() });
/** The registry serves this with status 200 for an unpublished package. */
const UnpublishedSchema = v.object({ time: v.object({ unpublished: v.object({}) }) });

const formatEntries = (record: Record<string, string>): string =>
  Object.entries(record)
    .map(([name, value]) => `${name} ${value}`)
    .join(', ');

async function fetchPackument(name: string, runtime: Runtime, call: CallContext): Promise<Result<Packument>> {
  const registry = resolveNpmRegistry(runtime.config);
  // A mirror on the local network would forward the package name from the user's own IP address.
  if (getConfiguredProxy(runtime.config, 'fetch') && isLocalHost(getBareHostname(registry.url))) {
    return createFailure('unsupported', 'A local npm registry is not queried while pages are fetched through a proxy.');
  }
  const response = await sendFetchRequest(
    {
      url: new URL(name.replace('/', '%2F'), registry.url),
      kind: registry.kind,
      headers: { accept: 'application/json' },
      retryStatuses: [],
      getMaxBytes: () => MAX_PACKUMENT_BYTES,
    },
    runtime,
    call,
  );
  if (!response.ok) return response;
  if (response.value.status === 404 && parseJsonBody(RegistryErrorSchema, response.value.body)) {
    return createFailure('not_found', 'The npm registry has no package with this name.', SEARCH_HINT);
  }
  const packument = parseApiResponse(response, PackumentSchema, 'The npm registry');
  const isUnpublished = !packument.ok && parseJsonBody(UnpublishedSchema, response.value.body);
  return isUnpublished ? createFailure('not_found', 'This package was unpublished.', SEARCH_HINT) : packument;
}

/** Builds the Versions tab, with the most recently published version first. */
function buildVersionListPage(url: URL, { name, versions, time, 'dist-tags': tags }: Packument): Result<RawPage> {
  const lines = Object.entries(versions)
    .reverse()
    .sort(([left], [right]) => Date.parse(time[right] ?? '') - Date.parse(time[left] ?? '') || 0)
    .map(([version, manifest]) => {
      const suffix = v.is(DeprecatedManifestSchema, manifest) ? ', deprecated' : '';
      return `- ${version}: ${parseDate(time[version]) ?? 'date not recorded'}${suffix}`;
    });
  const title = `Versions of ${name}`;
  return buildMarkdownPage(url, [`# ${title}`, `Tags: ${formatEntries(tags)}`, lines.join('\n')], { title });
}

function describeReadmeDefect(readme: string | undefined, isFromLatestVersion: boolean): string | false {
  if (!readme) return 'the registry has none; read the repository';
  // The registry stores only the first 64 KB.
  if (readme.length > 64_000 && readme.length <= 65_536)
    return 'possibly truncated by the registry; read the repository';
  return isFromLatestVersion && "that of the package's newest release";
}

function buildVersionPage(url: URL, packument: Packument, versionOrTag: string): Result<RawPage> {
  const { latest, ...otherTags } = packument['dist-tags'];
  const version = packument['dist-tags'][versionOrTag] ?? versionOrTag;
  const { success, output: manifest } = v.safeParse(ManifestSchema, packument.versions[version]);
  if (!success) return createFailure('not_found', 'The npm registry has no such version.');
  const repository = manifest.repository ?? packument.repository;
  const readme = (manifest.readme || packument.readme)?.replace(/^ERROR: No README data found!$/, '');
  const published = parseDate(packument.time[version]);
  const isDependenciesTab = url.searchParams.get('activeTab') === 'dependencies';
  const fieldList = formatFieldList({
    Version: version === latest ? version : `${version} (latest: ${latest})`,
    Deprecated: manifest.deprecated,
    Published: published,
    'Other tags': formatEntries(otherTags),
    License: manifest.license ?? packument.license,
    Repository: (typeof repository === 'object' ? repository.url : repository)?.replace(/^git\+/, ''),
    Homepage: manifest.homepage ?? packument.homepage,
    Engines: formatEntries(manifest.engines),
    Dependencies: formatEntries(manifest.dependencies),
    'Peer dependencies': formatEntries(manifest.peerDependencies),
    'Development dependencies': isDependenciesTab && formatEntries(manifest.devDependencies),
    README: describeReadmeDefect(readme, !manifest.readme && version !== latest),
  });
  const description = manifest.description ?? packument.description;
  const sections = [`# ${packument.name}`, description, fieldList, { anchor: 'readme', text: readme ?? '' }];
  return buildMarkdownPage(url, sections, { title: packument.name, published });
}

export const readNpmPackagePage: ReadPage = async ({ url }, runtime, call) => {
  const [name = '', versionOrTag = 'latest'] = decodeURIComponent(url.pathname.slice('/package/'.length))
    .replace(/\/$/, '')
    .split(/(?<!^@[^/]*)\/v\/|(?!^)@/);
  const packument = await fetchPackument(name, runtime, call);
  if (!packument.ok) return packument;
  return url.searchParams.get('activeTab') === 'versions'
    ? buildVersionListPage(url, packument.value)
    : buildVersionPage(url, packument.value, versionOrTag);
};
