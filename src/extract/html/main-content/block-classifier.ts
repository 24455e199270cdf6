import { BlockFeatures } from './block-features.ts';
import { BoostedTrees, decodeBase64Buffer, type SerializedTrees } from './boosted-trees.ts';
import { ContextFeatures } from './context-features.ts';
import { computeLinearScores, type LinearWeights } from './hashed-features.ts';
import { NeuralNetwork, type SerializedNetwork } from './neural-network.ts';
import type { PageStatistics } from './page-statistics.ts';
import { type DomRegion, IN_FOOTER, IN_NAV } from './regions.ts';

/** Signed bytes in base64. `kinds` holds the weights of the page-type model. */
export type SerializedLinearWeights = Record<'markup' | 'text' | 'kinds', string>;

/** The format of `weights.json`. `first` and `second` are the trees of the two stages. */
export interface SerializedClassifier extends SerializedLinearWeights {
  first: SerializedTrees;
  second: SerializedTrees;
  network: SerializedNetwork;
}

export interface BlockScores {
  /** Per block: the probability that it is main content. */
  probabilities: Float32Array;
  /** Indexed like `PAGE_TYPES`. */
  pageTypeProbabilities: number[];
}

export const decodeLinearWeights = ({ markup, text, kinds }: SerializedLinearWeights): LinearWeights => ({
  markup: new Int8Array(decodeBase64Buffer(markup)),
  text: new Int8Array(decodeBase64Buffer(text)),
  pageType: new Int8Array(decodeBase64Buffer(kinds)),
});

/** Whether a first-stage probability needs the second stage. Outside these bounds it is final. */
export const isUncertain = (probability: number): boolean => probability > 0.03 && probability < 0.97;

export function predictFirstStage(stats: PageStatistics, features: BlockFeatures, trees: BoostedTrees): Float32Array {
  const probabilities = new Float32Array(stats.blocks.length);
  stats.blocks.forEach(({ charCount, linkChars }, index) => {
    const { landmarks, markupScore } = stats.blockRegions[index] as DomRegion;
    // On many pages most blocks are obvious menu links. They get probability 0 without the cost of the trees.
    if (!charCount || (linkChars === charCount && landmarks & (IN_NAV | IN_FOOTER) && markupScore < -2)) return;
    features.writeRow(index);
    probabilities[index] = trees.predictProbability(features.row);
  });
  return probabilities;
}

/** Classifies blocks in two stages. The second stage also sees the first stage's results for the other blocks. */
export class BlockClassifier {
  private readonly linearWeights: LinearWeights;
  private readonly firstStageTrees: BoostedTrees;
  private readonly secondStageTrees: BoostedTrees;
  private readonly network: NeuralNetwork;

  constructor(serialized: SerializedClassifier) {
    this.linearWeights = decodeLinearWeights(serialized);
    this.firstStageTrees = new BoostedTrees(serialized.first);
    this.secondStageTrees = new BoostedTrees(serialized.second);
    this.network = new NeuralNetwork(serialized.network);
  }

  scoreBlocks(stats: PageStatistics): BlockScores {
    const linearScores = computeLinearScores(stats, this.linearWeights);
    const features = new BlockFeatures(stats, linearScores);
    const firstStage = predictFirstStage(stats, features, this.firstStageTrees);
    const contextFeatures = new ContextFeatures(stats, firstStage);
    const probabilities = firstStage.map((firstProbability, index) => {
      if (!isUncertain(firstProbability)) return firstProbability;
      contextFeatures.writeRow(index, features.row, features.writeRow(index));
      const probability = this.secondStageTrees.predictProbability(features.row);
      if (probability < 0.15 || probability > 0.8) return probability;
      return (probability + this.network.predictProbability(features.row)) / 2;
    });
    return { probabilities, pageTypeProbabilities: linearScores.pageTypeProbabilities };
  }
}
