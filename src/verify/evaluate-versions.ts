import type { Statement } from './answer/parse-claims.ts';
import { type ClaimEvaluation, evaluateClaim, isFailingVerdict, MATCH_VERDICTS } from './checks/check-claim.ts';
import type { SentenceIndex } from './evidence/sentence-index.ts';
import { hasFullText, type LoadedSource, type LoadedSourceVersion } from './loaded-source.ts';
import type { SourceIndexer } from './source-indexer.ts';

export interface IndexedVersion {
  source: LoadedSource;
  version: LoadedSourceVersion;
  index: SentenceIndex;
}

export interface VersionedEvaluation extends ClaimEvaluation {
  /** The versions that the claim was compared with. */
  indexedVersions: IndexedVersion[];
  /** The version that contains the first of `sentences`. */
  passageVersion: IndexedVersion | undefined;
  /** The sources that lack a text which could have changed the verdict. */
  incompleteSources: LoadedSource[];
}

/** A fetched page outranks its search snippets, which may be older. */
const listEvidenceVersions = (source: LoadedSource): LoadedSourceVersion[] =>
  source.versions.filter(({ kind }) => kind !== 'snippet' || !hasFullText(source));

/** Whether a later read returned another text for the same part of the page, or for all of it. */
function isSuperseded({ versions }: LoadedSource, version: LoadedSourceVersion): boolean {
  const coversPart = ({ part }: LoadedSourceVersion): boolean =>
    part === version.part || part === 'whole' || (!part && !!version.part?.startsWith('#'));
  return versions.slice(0, versions.indexOf(version)).some((newer) => newer.kind === 'page' && coversPart(newer));
}

const isCurrentPart = (source: LoadedSource, version: LoadedSourceVersion): boolean =>
  version.kind === 'page' && !version.archivedAt && !isSuperseded(source, version);

/** Says why `version` may differ from the live page, if it may. */
export function describeOutdatedVersion({ source, version }: IndexedVersion): string | undefined {
  const readDate = version.readAt.slice(0, 10);
  if (version.archivedAt)
    return `The passage is from a copy archived on ${version.archivedAt.slice(0, 10)}, not the live page.`;
  if (source.goneAt)
    return `The passage was read on ${readDate}, and the page no longer existed on ${source.goneAt.slice(0, 10)}.`;
  if (isSuperseded(source, version))
    return `Only an earlier version of the page, read on ${readDate}, has this passage.`;
  return undefined;
}

/** Evaluates `statement` against the latest version of each part of each source and, unless that supports it, against all versions. */
export function evaluateVersions(
  statement: Statement,
  sources: LoadedSource[],
  indexer: SourceIndexer,
): VersionedEvaluation {
  const evaluateSelection = (hasOutdatedVersions: boolean): ClaimEvaluation & { indexedVersions: IndexedVersion[] } => {
    const indexedVersions = sources.flatMap((source) =>
      listEvidenceVersions(source)
        .filter((version, index) => hasOutdatedVersions || index === 0 || isCurrentPart(source, version))
        .flatMap((version) => {
          const index = indexer.getIndex(source, version);
          return index ? { source, version, index } : [];
        }),
    );
    const indexes = indexedVersions.map(({ index }) => index);
    return { ...evaluateClaim(statement, indexes), indexedVersions };
  };
  let best = evaluateSelection(false);
  if (best.verdict !== 'supported' && sources.some((source) => listEvidenceVersions(source).length > 1)) {
    const combined = evaluateSelection(true);
    if (MATCH_VERDICTS.indexOf(combined.verdict) > Math.max(1, MATCH_VERDICTS.indexOf(best.verdict))) best = combined;
  }
  const needsAllTexts = isFailingVerdict(best.verdict) || best.indexedVersions.length === 0;
  const hasMissingText = (source: LoadedSource): boolean =>
    source.versions.length === 0 || listEvidenceVersions(source).some(({ text }) => text === undefined);
  return {
    ...best,
    passageVersion: best.indexedVersions.find(({ index }) => index === best.sentences[0]?.source),
    incompleteSources: needsAllTexts ? sources.filter(hasMissingText) : [],
  };
}
