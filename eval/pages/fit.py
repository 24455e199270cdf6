"""Fits one stage of the block classifier to the rows that train.ts wrote: once per held-out fold, then on all folds."""
import base64
import json
import os
import sys

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import lightgbm
import numpy as np
from scipy import optimize, sparse, special

work_directory, stage = sys.argv[1:3]
fold_count, hash_bits, weight_scale = int(sys.argv[3]), int(sys.argv[4]), float(sys.argv[5])

COMMON_PARAMS = dict(objective="cross_entropy", max_bin=63, num_threads=1, deterministic=True, force_col_wise=True, verbose=-1, seed=1)
TREE_PARAMS = {
    "first": dict(num_iterations=40, learning_rate=0.2, num_leaves=32, max_depth=7, feature_fraction=0.4, min_sum_hessian_in_leaf=0.5, lambda_l2=2),
    "second": dict(num_iterations=80, learning_rate=0.08, num_leaves=32, max_depth=7, feature_fraction=0.25, min_sum_hessian_in_leaf=0.8, lambda_l2=3, extra_trees=True),
}
MARKUP_PENALTY, TEXT_PENALTY, PAGE_TYPE_PENALTY = 3.0, 0.6, 0.3
HIDDEN_UNITS, TRAINING_STEPS, DROPOUT, WEIGHT_DECAY = 16, 16000, 0.2, 0.35


def encode_base64(values, dtype) -> str:
    return base64.b64encode(np.asarray(values, dtype=dtype).tobytes()).decode()


def read_rows() -> tuple[np.ndarray, list[np.ndarray]]:
    """Each row is its length, fold, label and weight, then its values."""
    data = np.fromfile(os.path.join(work_directory, f"{stage}.rows"), dtype="<f4")
    headers, rows, offset = [], [], 0
    while offset < len(data):
        end = offset + 4 + int(data[offset])
        headers.append(data[offset + 1 : offset + 4])
        rows.append(data[offset + 4 : end])
        offset = end
    return np.array(headers, dtype=float).T, rows


def build_sparse_matrix(column_indexes: list[np.ndarray], values: np.ndarray) -> sparse.csr_matrix:
    layout = (values.astype(float), np.concatenate(column_indexes).astype(np.int32), np.cumsum([0, *map(len, column_indexes)]))
    matrix = sparse.csr_matrix(layout, shape=(len(column_indexes), 1 << hash_bits))
    matrix.sum_duplicates()
    return matrix


def fit_linear_model(matrix, weights, penalty: float, outputs: int, compute_loss) -> str:
    """Fits a linear model, stored as one byte per weight. `compute_loss` returns each row's loss and its gradient in the scores."""
    # Scaling each weight by its curvature lets common and rare features converge at the same rate.
    scale = 1 / np.sqrt(matrix.power(2).T @ weights / 8 + penalty)[:, None]

    def compute_objective(scaled):
        coefficients = scaled.reshape(-1, outputs) * scale
        values, gradients = compute_loss(matrix @ coefficients)
        gradient = scale * (matrix.T @ (weights[:, None] * gradients) + penalty * coefficients)
        return weights @ values + penalty / 2 * np.sum(coefficients**2), gradient.ravel()

    solution = optimize.minimize(compute_objective, np.zeros(matrix.shape[1] * outputs), jac=True, method="L-BFGS-B", options={"maxiter": 30}).x
    return encode_base64(np.clip(np.round(solution.reshape(-1, outputs) * scale / weight_scale), -127, 127), "i1")


def fit_logistic_regression(matrix, labels, weights, penalty: float) -> str:
    def compute_loss(scores):
        return np.logaddexp(0, scores[:, 0]) - labels * scores[:, 0], special.expit(scores) - labels[:, None]

    return fit_linear_model(matrix, weights, penalty, 1, compute_loss)


def fit_page_type_model(matrix, targets) -> str:
    def compute_loss(scores):
        log_probabilities = special.log_softmax(scores, axis=1)
        return -np.sum(targets * log_probabilities, axis=1), np.exp(log_probabilities) - targets

    return fit_linear_model(matrix, np.ones(len(targets)), PAGE_TYPE_PENALTY, targets.shape[1], compute_loss)


def serialize_trees(booster: lightgbm.Booster) -> dict[str, str]:
    roots, features, values, children = [], [], [], []
    for tree in booster.dump_model()["tree_info"]:
        roots.append(len(values))
        queue = [tree["tree_structure"]]
        for node in queue:
            is_leaf = "leaf_value" in node
            features.append(0 if is_leaf else node["split_feature"])
            values.append(node["leaf_value"] if is_leaf else node["threshold"])
            children.append(0 if is_leaf else roots[-1] + len(queue))
            if not is_leaf:
                queue += [node["left_child"], node["right_child"]]
    return dict(roots=encode_base64(roots, "<u2"), features=encode_base64(features, "u1"), values=encode_base64(values, "<f4"), children=encode_base64(children, "<u2"))


def fit_network(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> dict[str, str]:
    """One hidden layer by AdamW, with dropout on the inputs. The inputs are prepared as in neural-network.ts."""
    compressed = np.where(np.abs(values) > 1, np.sign(values) * (2 * np.abs(values) ** 0.25 - 1), values)
    mean, inverse_std = compressed.mean(axis=0), 1 / (compressed.std(axis=0) + 1e-3)
    inputs = np.clip((compressed - mean) * inverse_std, -4, 4).astype("f4")
    random = np.random.default_rng(1)
    layers = [random.normal(0, 0.05, (inputs.shape[1], HIDDEN_UNITS)).astype("f4"), np.zeros(HIDDEN_UNITS, "f4"), random.normal(0, 0.1, HIDDEN_UNITS).astype("f4")]
    first_moments, second_moments = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]
    for step, batch in enumerate(random.choice(len(labels), (TRAINING_STEPS, 256), p=weights / weights.sum())):
        batch_inputs = inputs[batch] * (random.random((256, inputs.shape[1]), "f4") > DROPOUT) / np.float32(1 - DROPOUT)
        hidden = np.maximum(batch_inputs @ layers[0] + layers[1], 0)
        error = ((special.expit(hidden @ layers[2]) - labels[batch]) / 256).astype("f4")
        hidden_error = np.outer(error, layers[2]) * (hidden > 0)
        for layer, first_moment, second_moment, gradient in zip(layers, first_moments, second_moments, [batch_inputs.T @ hidden_error, hidden_error.sum(axis=0), hidden.T @ error]):
            first_moment += 0.1 * (gradient - first_moment)
            second_moment += 0.01 * (gradient**2 - second_moment)
            layer -= 0.003 * (1 - step / TRAINING_STEPS) * (first_moment / (np.sqrt(second_moment) + 1e-7) + WEIGHT_DECAY * layer)
    return dict(norms=encode_base64(np.column_stack([mean, inverse_std]), "<f4"), units=encode_base64(np.column_stack([layers[0].T, *layers[1:]]), "<f4"))


(row_folds, labels, weights), rows = read_rows()
training_masks = [row_folds != fold for fold in range(fold_count + 1)]
if stage == "hashed":
    text = build_sparse_matrix([row[2 : 2 + int(row[0])] for row in rows], np.repeat([row[1] for row in rows], [int(row[0]) for row in rows]))
    column_indexes = [row[2 + int(row[0]) :] for row in rows]
    markup = build_sparse_matrix(column_indexes, np.ones(sum(map(len, column_indexes))))
    models = [
        dict(markup=fit_logistic_regression(markup[mask], labels[mask], weights[mask], MARKUP_PENALTY), text=fit_logistic_regression(text[mask], labels[mask], weights[mask], TEXT_PENALTY))
        for mask in training_masks
    ]
elif stage == "page-type":
    page_features = build_sparse_matrix([row[::2] for row in rows], np.concatenate([row[1::2] for row in rows]))
    targets = np.eye(int(labels.max()) + 1)[labels.astype(int)]
    models = [dict(kinds=fit_page_type_model(page_features[mask], targets[mask])) for mask in training_masks]
else:
    settings = COMMON_PARAMS | TREE_PARAMS[stage]
    values = np.array(rows)
    data = lightgbm.Dataset(values, labels, weight=weights, params=settings).construct()
    models = [{stage: serialize_trees(lightgbm.train(settings, data.subset(np.flatnonzero(mask).tolist())))} for mask in training_masks]
    if stage == "second":
        for model, mask in zip(models, training_masks):
            model["network"] = fit_network(values[mask], labels[mask], weights[mask])
with open(os.path.join(work_directory, f"{stage}.json"), "w") as file:
    json.dump(models, file)
print(f"{stage}: {len(rows)} blocks")
