// Fits src/verify/checks/support-weights.json on the labeled prose claims: node eval/claims/fit.ts
import { writeFileSync } from 'node:fs';
import { evaluateClaim, isFailingVerdict } from '../../src/verify/checks/check-claim.ts';
import { SentenceIndex, sumValues } from '../../src/verify/evidence/sentence-index.ts';
import { readLabeledClaims } from './data.ts';

interface Example {
  features: Record<string, number>;
  supported: boolean;
}

const [ITERATION_COUNT, LEARNING_RATE, L2_PENALTY] = [600, 1, 0.002];

/** Fits a logistic regression by gradient descent on standardized features, and writes it for unscaled ones. */
export function fitSupportWeights(examples: Example[]): void {
  const names = Object.keys(examples[0]?.features ?? {});
  const columns = names.map((name) => {
    const values = examples.map(({ features }) => features[name] ?? 0);
    const mean = sumValues(values) / values.length;
    const deviation = Math.sqrt(sumValues(values.map((value) => (value - mean) ** 2)) / values.length);
    return { name, mean, deviation, weight: 0, inputs: values.map((value) => (value - mean) / deviation) };
  });
  let bias = 0;
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    const errors = examples.map(({ supported }, index) => {
      const logit = columns.reduce((sum, column) => sum + column.weight * (column.inputs[index] ?? 0), bias);
      return (1 / (1 + Math.exp(-logit)) - Number(supported)) / examples.length;
    });
    bias -= LEARNING_RATE * sumValues(errors);
    for (const column of columns) {
      const gradient = errors.reduce((sum, error, index) => sum + error * (column.inputs[index] ?? 0), 0);
      column.weight -= LEARNING_RATE * (gradient + L2_PENALTY * column.weight);
    }
  }
  const roundWeight = (value: number): number => Number(value.toFixed(3));
  const model = {
    bias: roundWeight(bias - sumValues(columns.map(({ weight, mean, deviation }) => (weight * mean) / deviation))),
    weights: Object.fromEntries(columns.map(({ name, weight, deviation }) => [name, roundWeight(weight / deviation)])),
  };
  writeFileSync(new URL('../../src/verify/checks/support-weights.json', import.meta.url), `${JSON.stringify(model)}\n`);
}

if (import.meta.main) {
  fitSupportWeights(
    readLabeledClaims().flatMap(({ claim, evidence, supported }) => {
      const { verdict, support } = evaluateClaim({ text: claim, form: 'prose' }, [new SentenceIndex(evidence)]);
      return support && !isFailingVerdict(verdict) ? { features: support.features, supported } : [];
    }),
  );
}
