// Trains the block classifier. Usage: node eval/pages/train.ts
// Each stage is trained on the out-of-fold predictions of the previous stage.

import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import {
  decodeLinearWeights,
  isUncertain,
  predictFirstStage,
  type SerializedLinearWeights,
} from '../../src/extract/html/main-content/block-classifier.ts';
import { BlockFeatures } from '../../src/extract/html/main-content/block-features.ts';
import type { DomBlock } from '../../src/extract/html/main-content/blocks.ts';
import { BoostedTrees, type SerializedTrees } from '../../src/extract/html/main-content/boosted-trees.ts';
import { ContextFeatures } from '../../src/extract/html/main-content/context-features.ts';
import {
  computeLinearScores,
  FEATURE_HASH_BITS,
  FEATURE_WEIGHT_SCALE,
  getTextScale,
  getWeightIndex,
  type LinearWeights,
  writeTextFeatures,
} from '../../src/extract/html/main-content/hashed-features.ts';
import { PageStatistics } from '../../src/extract/html/main-content/page-statistics.ts';
import {
  computePageTypeFeatures,
  PAGE_TYPE_HASH_BITS,
  PAGE_TYPE_WEIGHT_SCALE,
  PAGE_TYPES,
} from '../../src/extract/html/main-content/page-type.ts';
import { type DomNode, getNextNode } from '../../src/extract/html/parse/dom.ts';
import { prepareDocument } from '../../src/extract/html/pipeline.ts';
import { computeFold, FOLD_COUNT, type LabeledPage, listDataSets, readPages, WORK_DIRECTORY } from './corpus.ts';
import { type BlockLabel, labelBlocks } from './labels.ts';

interface Sample extends BlockLabel {
  blockIndex: number;
}
type Stage = 'hashed' | 'page-type' | 'first' | 'second';
type WriteRow = (fold: number, target: BlockLabel, values: number[] | Float32Array) => void;

/** Blocks of lower weight are subsampled and reweighted, which shortens training without biasing it. */
const MIN_SAMPLE_WEIGHT = 0.002;
/** For data sets and page types that are rare in the corpus but that agents read often. */
const WEIGHT_MULTIPLIERS: Record<string, number> = { news: 3, forum: 1.5, documentation: 1.5 };
const WEIGHTS_PATH = join(import.meta.dirname, '../../src/extract/html/main-content/weights.json');

let randomState = 1;
function drawRandom(): number {
  randomState = (randomState * 48271) % 2147483647;
  return randomState / 2147483647;
}

function sampleBlocks(stats: PageStatistics, page: LabeledPage, multiplier: number): Sample[] {
  const { body } = stats.input.page;
  const blockTexts = stats.blocks.map(() => '');
  for (let node: DomNode | null = body; node; node = getNextNode(node, body))
    if (node.text && node.blockEnd > node.blockStart) blockTexts[node.blockStart] += ` ${node.text}`;
  const pathHashes = stats.blockRegions.map(({ pathHash }) => pathHash);
  return labelBlocks(blockTexts, pathHashes, page).flatMap(({ label, weight }, blockIndex) => {
    if (drawRandom() * MIN_SAMPLE_WEIGHT >= weight * multiplier) return [];
    return { label, weight: Math.max(weight * multiplier, MIN_SAMPLE_WEIGHT), blockIndex };
  });
}

const samplesByPage = new Map<string, Sample[]>();

function* readTrainingPages(): Generator<{ stats: PageStatistics; fold: number; samples: Sample[]; pageType: string }> {
  for (const dataSet of listDataSets()) {
    for (const page of readPages(dataSet)) {
      const document = prepareDocument(page.html, page.url);
      if (!document.segments.blocks.length) continue;
      const stats = new PageStatistics(document);
      const multiplier = WEIGHT_MULTIPLIERS[dataSet] ?? WEIGHT_MULTIPLIERS[page.type] ?? 1;
      const samples = samplesByPage.getOrInsertComputed(`${dataSet}/${page.id}`, () =>
        sampleBlocks(stats, page, multiplier),
      );
      if (samples.length) yield { stats, fold: computeFold(page.url), samples, pageType: page.type };
    }
  }
}

/** Runs fit.py on the rows that `writeRows` writes. Returns one model per fold, then one trained on all folds. */
function fitStage<Model>(stage: Stage, writeRows: (writeRow: WriteRow) => void): Model[] {
  const descriptor = openSync(join(WORK_DIRECTORY, `${stage}.rows`), 'w');
  writeRows((fold, { label, weight }, values) =>
    writeSync(descriptor, Float32Array.of(values.length, fold, label, weight, ...values)),
  );
  closeSync(descriptor);
  const hashing =
    stage === 'page-type' ? [PAGE_TYPE_HASH_BITS, PAGE_TYPE_WEIGHT_SCALE] : [FEATURE_HASH_BITS, FEATURE_WEIGHT_SCALE];
  const args = [join(import.meta.dirname, 'fit.py'), WORK_DIRECTORY, stage, FOLD_COUNT, ...hashing];
  execFileSync(process.env.PYTHON ?? 'python3', args.map(String), { stdio: 'inherit' });
  return JSON.parse(readFileSync(join(WORK_DIRECTORY, `${stage}.json`), 'utf8'));
}

mkdirSync(WORK_DIRECTORY, { recursive: true });
const pageTypeRows: Parameters<WriteRow>[] = [];
const hashedModels = fitStage<object>('hashed', (writeRow) => {
  const hashes = new Int32Array(64);
  for (const { stats, fold, samples, pageType } of readTrainingPages()) {
    const sparseFeatures = [...computePageTypeFeatures(stats)].flatMap((value, index) => (value ? [index, value] : []));
    if (PAGE_TYPES.includes(pageType))
      pageTypeRows.push([fold, { label: PAGE_TYPES.indexOf(pageType), weight: 1 }, sparseFeatures]);
    for (const sample of samples) {
      const textFeatureCount = writeTextFeatures(stats.blocks[sample.blockIndex] as DomBlock, stats.wordHashes, hashes);
      const weightIndexes = Array.from(hashes.subarray(0, textFeatureCount), getWeightIndex);
      for (let region = stats.blockRegions[sample.blockIndex] ?? null; region; region = region.parent)
        weightIndexes.push(...region.featureHashes.map(getWeightIndex));
      writeRow(fold, sample, [textFeatureCount, getTextScale(textFeatureCount), ...weightIndexes]);
    }
  }
});
const pageTypeModels = fitStage<object>('page-type', (writeRow) => {
  for (const row of pageTypeRows) writeRow(...row);
});
const linearModels = hashedModels.map(
  (model, fold) => ({ ...model, ...pageTypeModels[fold] }) as SerializedLinearWeights,
);
const linearWeights = linearModels.map(decodeLinearWeights);
const createFeatures = (stats: PageStatistics, fold: number): BlockFeatures =>
  new BlockFeatures(stats, computeLinearScores(stats, linearWeights[fold] as LinearWeights));

const firstStageModels = fitStage<{ first: SerializedTrees }>('first', (writeRow) => {
  for (const { stats, fold, samples } of readTrainingPages()) {
    const features = createFeatures(stats, fold);
    for (const sample of samples)
      writeRow(fold, sample, features.row.subarray(0, features.writeRow(sample.blockIndex)));
  }
});
const firstStageTrees = firstStageModels.map(({ first }) => new BoostedTrees(first));

const secondStageModels = fitStage<object>('second', (writeRow) => {
  for (const { stats, fold, samples } of readTrainingPages()) {
    const features = createFeatures(stats, fold);
    const probabilities = predictFirstStage(stats, features, firstStageTrees[fold] as BoostedTrees);
    const contextFeatures = new ContextFeatures(stats, probabilities);
    for (const sample of samples.filter(({ blockIndex }) => isUncertain(probabilities[blockIndex] as number))) {
      const columnCount = contextFeatures.writeRow(
        sample.blockIndex,
        features.row,
        features.writeRow(sample.blockIndex),
      );
      writeRow(fold, sample, features.row.subarray(0, columnCount));
    }
  }
});

for (let fold = 0; fold <= FOLD_COUNT; fold++) {
  const path = fold < FOLD_COUNT ? join(WORK_DIRECTORY, `model-${fold}.json`) : WEIGHTS_PATH;
  writeFileSync(
    path,
    `${JSON.stringify({ ...linearModels[fold], ...firstStageModels[fold], ...secondStageModels[fold] })}\n`,
  );
}
