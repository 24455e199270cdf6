import type { CallMetadata, Problem } from '../core/result.ts';

/** The verdicts that result from comparing a claim with a text. */
export type ClaimMatchVerdict = 'supported' | 'unconfirmed' | 'weak' | 'mismatch' | 'unrelated';

/** `unchecked` means that the source's text was unavailable. */
export type Verdict =
  ClaimMatchVerdict | 'snippet' | 'outdated' | 'uncited' | 'unknown_id' | 'unread_url' | 'unchecked';

/** The kinds of entity that must match the source exactly. */
type ExactMatchKind = 'quote' | 'number' | 'unit' | 'date' | 'version' | 'identifier' | 'negation';

export interface ClaimProblem {
  kind: ExactMatchKind | 'name' | 'overlap' | 'meaning' | 'source' | 'citation';
  /** May quote the answer, but never the source, which is untrusted text. */
  message: string;
  /** The disputed part of the answer. */
  claimed?: string;
  /** The source's text at the corresponding position. */
  found?: string;
  /** The ids of other sources that contain the claim. */
  foundIn?: string[];
}

export interface ClaimCheck {
  /** True only for the verdict `supported`. */
  supported: boolean;
  verdict: ClaimMatchVerdict;
  /** The deciding unit of the evidence after its heading path, as plain text of at most 700 characters. */
  passage?: string;
  problems: ClaimProblem[];
}

export interface CheckedClaim {
  /** The claim as written, with citations removed. */
  text: string;
  /** The 1-based line number in the answer. */
  line: number;
  ids: string[];
  verdict: Verdict;
  /** Whether it fails the answer. */
  failed: boolean;
  /** Set for an unknown source id, and for a value, quotation or identifier that `passage` contradicts. */
  definite?: true;
  /** The deciding table row, list item, definition or paragraph after its heading path. At most 700 characters. */
  passage?: string;
  /** The source's URL, with a text fragment that scrolls to `passage`. */
  link?: string;
  problems: ClaimProblem[];
}

export interface CitedSource {
  id: string;
  url: string | null;
  title: string | null;
  published: string | null;
  /** This field and those after it are null if no text was stored. */
  kind: 'page' | 'snippet' | 'record' | null;
  via: string | null;
  readAt: string | null;
  hash: string | null;
  /** The capture time, if the latest text is an archived copy. */
  archivedAt: string | null;
}

export interface VerifyRequest {
  answer: string;
  strict: boolean;
  writeLinks: boolean;
  /** Uses only the rules, even if the entailment model is installed. */
  skipModel?: boolean;
}

export interface VerifyReport {
  claims: CheckedClaim[];
  sources: CitedSource[];
  /** With `writeLinks`: the answer with links in place of its ids. */
  linked?: string;
}

export type VerifyStatus =
  { status: 'found'; ok: true } | ({ status: 'nothing' | 'could_not_look'; ok: false } & Problem);

export type VerifyResult = CallMetadata & VerifyReport & VerifyStatus;

/** A source that the library user supplies, such as a database row. */
export interface UserSource {
  /** The id to cite: up to 64 letters, digits and `_ - . : /`. Defaults to a hash of `url` or the content. */
  id?: string;
  title?: string;
  url?: string;
  published?: string;
  /** Plain text or markdown. */
  text?: string;
  /** Checked as lines of `name: value`. */
  fields?: Record<string, unknown>;
}
