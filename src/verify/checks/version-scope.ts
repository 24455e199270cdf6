import type { SentenceIndex } from '../evidence/sentence-index.ts';
import { normalizeWording } from '../evidence/tokens.ts';

const VERSION = /(?<![\d.])\d+(?:\.\d+){1,2}(?!\.?\d)/g;
const VERSION_SCOPE =
  /(?:^|\b(?:in|as of|with|for) )`?(?:(?<name>[\w@/.-]{1,80})`?[ @])??(?:version |v)?(?<version>\d+(?:\.\d+){1,2})(?![.-]?\w)`?,? ?/gi;
/** In a claim about a change, the version is the fact to check. */
const CHANGE_WORD = /\b(?:add(?:s|ed)|introduc|remov|deprecat|chang|renam|fix|drop|releas|new\b|now\b|latest|first)/i;

/** Whether the title or URL of `source` has `name` and only this `version`, and no heading has another, as a changelog's does. */
function isSourceVersion({ metadata, sentences }: SentenceIndex, name: string, version: string): boolean {
  const identity = metadata.join(' ');
  if (!identity.includes(version) || (name && !normalizeWording(identity).includes(normalizeWording(name))))
    return false;
  const headings = sentences.flatMap(({ unit, text }) => (unit.kind === 'heading' ? text : []));
  const versions = [identity, ...headings]
    .join(' ')
    .replace(/\d+(?:\.\d+){3}/g, '')
    .match(VERSION);
  return versions?.every((other) => other === version) ?? false;
}

/** Removes a phrase such as "In p-retry 6.2.0," from `text` if it names the version that all of `sources` describe. */
export function stripVersionScope(text: string, sources: SentenceIndex[]): string {
  if (CHANGE_WORD.test(text)) return text;
  return text.replace(VERSION_SCOPE, (phrase, name = '', version: string) => {
    const hasPairedTicks = phrase.split('`').length % 2 === 1;
    return hasPairedTicks && sources.every((source) => isSourceVersion(source, name, version)) ? '' : phrase;
  });
}
