import { EncoderGraph } from './encoder-graph.ts';

const LAYER_COUNT = 6;
const HEAD_COUNT = 12;

/** Builds an 8-bit ONNX graph of a MiniLM-L6 cross-encoder for one unpadded pair. */
export function convertBertToOnnx(safetensors: Buffer): Buffer {
  const graph = new EncoderGraph(safetensors, { normEpsilon: 1e-12, hasOutliers: false });
  const embeddings = Object.entries({ word: 'input_ids', token_type: 'token_type_ids', position: 'position_ids' }).map(
    ([table, input]) =>
      graph.addNode('Gather', [
        graph.addWeights(`bert.embeddings.${table}_embeddings.weight`),
        graph.addIntegerInput(input),
      ]),
  );
  let state = graph.addNorm(graph.addNode('Sum', embeddings), 'bert.embeddings');
  for (let index = 0; index < LAYER_COUNT; index++) {
    const layer = `bert.encoder.layer.${index}`;
    const queryState = index < LAYER_COUNT - 1 ? state : graph.addFirstTokenSlice(state);
    const projections = ['query', 'key', 'value'].map((name) =>
      graph.addDense(name === 'query' ? queryState : state, `${layer}.attention.self.${name}`),
    );
    const attention = graph.addNode('ort.MultiHeadAttention', projections, { num_heads: HEAD_COUNT });
    state = graph.addLayerOutput(attention, queryState, layer);
  }
  const pooled = graph.addNode('Tanh', [graph.addDense(state, 'bert.pooler.dense')]);
  return graph.encodeModel(graph.addDense(pooled, 'classifier'));
}
