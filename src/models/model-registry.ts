import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { getComponentDirectory } from '../config/optional-components.ts';

export const MODEL_FILE = 'model.onnx';
export const TOKENIZER_FILE = 'tokenizer.json';
export const WEIGHTS_FILE = 'model.safetensors';

export type TextPair = [first: string, second: string];

/** A cross-encoder on Hugging Face. Its weights are converted at install time, so users run the graph that was evaluated. */
interface ModelDefinition {
  /** The subject of a sentence. */
  title: string;
  repository: string;
  revision: string;
  checksums: Record<typeof TOKENIZER_FILE | typeof WEIGHTS_FILE, string>;
  downloadMegabytes: number;
  licenseNotice: string;
  loadConverter(): Promise<(safetensors: Buffer) => Buffer>;
  /** Bounds the inference time. The second text gets the tokens that the first does not use. */
  truncation: { maxFirstTokens: number; maxPairTokens: number } | undefined;
  /** Inputs for which any working model gives the logits that `hasExpectedLogits` accepts. */
  probePairs: TextPair[];
  hasExpectedLogits(logits: number[][]): boolean;
}

const PROBE_TEXT = 'The server listens on port 8080.';

export const MODELS = {
  /** Scores [query, text], with one logit: relevance. */
  rerank: {
    title: 'The reranker',
    repository: 'cross-encoder/ms-marco-MiniLM-L6-v2',
    revision: '233902d25c440f23af6f7d6e94d2946bac0bee0a',
    checksums: {
      [TOKENIZER_FILE]: 'd241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66',
      [WEIGHTS_FILE]: '821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae',
    },
    downloadMegabytes: 91,
    licenseNotice:
      'Its license is Apache-2.0, but its training data (MS MARCO) is licensed for non-commercial research only.',
    loadConverter: async () => (await import('./bert-to-onnx.ts')).convertBertToOnnx,
    // The start of a snippet is enough to identify its topic.
    truncation: { maxFirstTokens: 48, maxPairTokens: 144 },
    probePairs: [['server port', PROBE_TEXT]],
    hasExpectedLogits: ([logits]) => logits?.length === 1,
  },
  /** Scores [premise, hypothesis], with three logits: entailment, neutral and contradiction. */
  entailment: {
    title: 'The entailment model',
    repository: 'MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli',
    revision: '6f5cf0a2b59cabb106aca4c287eed12e357e90eb',
    checksums: {
      [TOKENIZER_FILE]: '05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202',
      [WEIGHTS_FILE]: '06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707',
    },
    downloadMegabytes: 378,
    licenseNotice:
      'Its license is MIT, but part of its training data (ANLI) is licensed for non-commercial use only (CC BY-NC 4.0).',
    loadConverter: async () => (await import('./deberta-to-onnx.ts')).convertDebertaToOnnx,
    // The removed text could reverse the meaning.
    truncation: undefined,
    // Other exports order the labels differently.
    probePairs: [
      [PROBE_TEXT, 'The port is 8080.'],
      [PROBE_TEXT, 'The server listens on no port.'],
    ],
    hasExpectedLogits: (logits) => logits.map((row) => row.indexOf(Math.max(...row))).join() === '0,2',
  },
} satisfies Record<string, ModelDefinition>;

export type ModelName = keyof typeof MODELS;

export const isModelName = (name: string): name is ModelName => name in MODELS;
export const isModelInstalled = (name: ModelName): boolean => existsSync(join(getComponentDirectory(name), MODEL_FILE));

/** The models are English-only, so text in another script is not given to them. */
export function isMostlyLatin(text: string): boolean {
  const countMatches = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  return countMatches(/[a-z]/gi) * 2 >= countMatches(/\p{L}/gu);
}
