// Fits the weights of passage choice and prints recall cross-validated by page: train CORPORA [--write]
import { writeFileSync } from 'node:fs';
import { Excerpt } from '../../src/passages/excerpt.ts';
import { fillExcerpt } from '../../src/passages/fill-excerpt.ts';
import { parsePassageQuery } from '../../src/passages/parse-query.ts';
import { buildRankingInput, computeRelativeScores } from '../../src/passages/ranking/score-segments.ts';
import { splitSegments } from '../../src/passages/segments.ts';
import { questionsIn } from './data.ts';
import { recallOf } from './recall.ts';

/** Nearly solved and made-up questions count for less. */
const SOURCE_WEIGHT = { wice: 0.3, names: 0.3, xquad: 0.4, covidqa: 1, docs: 1, nq: 1.5, qasper: 1.5, awsdocs: 1.5 };
const DECAY = 0.3;
const FOLDS = 5;
const EPOCHS = 30;
const BATCH = 32;

const questions = questionsIn(process.argv[2]).map((each) => {
  const units = splitSegments(each.text);
  const evidence = buildRankingInput(each.text, units, parsePassageQuery(each.question));
  const answers = [...each.text.matchAll(each.answer)].map(({ 0: found, index }) => [index, index + found.length]);
  const holds = (at) => answers.some(([start, end]) => units[at].end > start && units[at].start < end);
  return { ...each, units, evidence, right: evidence?.judged.map(holds) ?? [] };
});

/** Adds the gradient of minus the log of the chance that is given to the units with an answer. */
function addGradient(gradient, { evidence, right, source }, weights) {
  const odds = computeRelativeScores(evidence, weights);
  const all = odds.reduce((sum, each) => sum + each, 0);
  const good = odds.reduce((sum, each, at) => sum + (right[at] ? each : 0), 0);
  const errors = odds.map((each, at) => each / all - (right[at] ? each / good : 0));
  for (const [name, values] of Object.entries(evidence.features)) {
    let sum = 0;
    for (let at = 0; at < errors.length; at++) sum += errors[at] * values[at];
    gradient[name] += SOURCE_WEIGHT[source] * sum;
  }
}

/** Adam with a falling rate, in a fixed order, so that the same data gives the same weights. */
function fit(given) {
  const examples = given.filter(({ right }) => right.includes(true));
  const names = Object.keys(examples[0].evidence.features);
  const zeros = () => Object.fromEntries(names.map((name) => [name, 0]));
  const [weights, mean, square] = [zeros(), zeros(), zeros()];
  const batches = Math.ceil(examples.length / BATCH);
  for (let step = 0; step < EPOCHS * batches; step++) {
    const gradient = zeros();
    for (let at = step % batches; at < examples.length; at += batches) addGradient(gradient, examples[at], weights);
    for (const name of names) {
      const slope = gradient[name] + (2 * DECAY * weights[name]) / batches;
      mean[name] = 0.9 * mean[name] + 0.1 * slope;
      square[name] = 0.99 * square[name] + 0.01 * slope ** 2;
      weights[name] -= (0.1 * (1 - step / (EPOCHS * batches)) * mean[name]) / (Math.sqrt(square[name]) + 1e-8);
    }
  }
  return Object.fromEntries(names.map((name) => [name, Number(weights[name].toFixed(3))]));
}

const folds = Array.from({ length: FOLDS }, (_, fold) => fit(questions.filter(({ group }) => group % FOLDS !== fold)));
const recallAt = (maxChars) =>
  recallOf(questions, ({ text, units, evidence, group }) => {
    const excerpt = new Excerpt(text, units);
    if (evidence) fillExcerpt(excerpt, evidence, folds[group % FOLDS], maxChars);
    return excerpt.toString();
  });
const sizes = [1000, 2000, 4000, 10_000];
console.log(JSON.stringify(Object.fromEntries(sizes.map((maxChars) => [maxChars, recallAt(maxChars)]))));
if (process.argv.includes('--write'))
  writeFileSync('src/passages/ranking/passage-weights.json', `${JSON.stringify(fit(questions), null, 2)}\n`);
