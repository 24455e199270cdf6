import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MODEL_FILE, MODELS, type ModelName, type TextPair, TOKENIZER_FILE } from './model-registry.ts';
import { createSession, type IntegerTensor, loadModelPackage, TOKENIZERS } from './model-runtime.ts';
import { listPositionIndexes, listPositionRows } from './relative-positions.ts';

interface Tokenizers {
  Tokenizer: new (file: object, config: object) => { encode(text: string): { ids: number[] } };
}

/** The sequence length that the models were trained with. */
const MAX_TOKEN_COUNT = 512;

export interface CrossEncoder {
  isNative: boolean;
  /** Returns no logits for a pair that is too long for the model. */
  scorePair(pair: TextPair): Promise<number[]>;
}

/** Our own graphs take positions, and other exports take a mask. */
function buildInput(inputName: string, ids: number[], firstTokenCount: number): IntegerTensor {
  const tokenCount = ids.length;
  if (inputName === 'position_indexes')
    return { values: listPositionIndexes(tokenCount), shape: [tokenCount, tokenCount] };
  if (inputName === 'position_rows') {
    const values = listPositionRows(tokenCount);
    return { values, shape: [values.length] };
  }
  const tokenInputs: Record<string, number[]> = {
    input_ids: ids,
    token_type_ids: ids.map((_, index) => (index < firstTokenCount ? 0 : 1)),
    position_ids: ids.map((_, index) => index),
    attention_mask: ids.map(() => 1),
  };
  return { values: tokenInputs[inputName] ?? [], shape: [1, tokenCount] };
}

export async function loadCrossEncoder(name: ModelName, directory: string): Promise<CrossEncoder> {
  const { isNative, run } = await createSession(name, join(directory, MODEL_FILE));
  const { Tokenizer } = loadModelPackage<Tokenizers>(name, TOKENIZERS);
  const tokenizer = new Tokenizer(
    JSON.parse(new TextDecoder().decode(readFileSync(join(directory, TOKENIZER_FILE)))),
    {},
  );
  const { maxFirstTokens = Infinity, maxPairTokens = Infinity } = MODELS[name].truncation ?? {};
  /** Returns [CLS], the token ids and [SEP]. Special tokens in the text lose their brackets, so a page cannot inject them. */
  const encodeText = (text: string, maxTokens: number): number[] => {
    const { ids } = tokenizer.encode(text.replace(/\[+(CLS|SEP|PAD|MASK|UNK)\]/g, '$1'));
    return ids.length > maxTokens ? [...ids.slice(0, maxTokens - 1), ...ids.slice(-1)] : ids;
  };

  return {
    isNative,
    async scorePair([first, second]) {
      const firstIds = encodeText(first, maxFirstTokens);
      const ids = [...firstIds, ...encodeText(second, maxPairTokens - firstIds.length + 1).slice(1)];
      if (ids.length > MAX_TOKEN_COUNT) return [];
      const logits = await run((inputName) => buildInput(inputName, ids, firstIds.length));
      if (!logits.every(Number.isFinite)) throw new Error(`The model's logits are not finite: ${logits}.`);
      return logits;
    },
  };
}
