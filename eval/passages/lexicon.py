"""Builds src/text/lexicon-weights.json from the output of vocabulary.ts on stdin.

Needs numpy, onnxruntime, huggingface_hub and tokenizers 0.22.
"""

import json
import sys

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
# 40 neighbors with a minimum cosine of 0.3 nearly triple the file size, with no gain in recall.
MAX_NEIGHBORS = 16
MIN_COSINE = 0.38


def normalize_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def embed_words(words: list[str], tokenizer: Tokenizer) -> np.ndarray:
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    tokenizer.enable_padding(length=8)
    tokenizer.enable_truncation(8)
    batches = []
    for start in range(0, len(words), 128):
        ids = np.array([encoding.ids for encoding in tokenizer.encode_batch(words[start : start + 128])])
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        batches.append((states * mask[..., None]).sum(1))
    vectors = normalize_rows(np.concatenate(batches))
    return normalize_rows(vectors - vectors.mean(0)).astype(np.float32)


def encode_neighbors(index: int, vectors: np.ndarray) -> str:
    """Encodes each neighbor as three base-36 digits: its rank times 4, plus a similarity level."""
    cosines = vectors @ vectors[index]
    cosines[index] = 0
    nearest = [int(rank) for rank in np.argsort(-cosines)[:MAX_NEIGHBORS] if cosines[rank] >= MIN_COSINE]
    codes = (rank * 4 + min(3, int((cosines[rank] - 0.3) / 0.12)) for rank in nearest)
    return "".join(np.base_repr(code, 36).rjust(3, "0").lower() for code in codes)


def main() -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    whole_words = tokenizer.get_vocab()
    rows = [
        (stem, word)
        for stem, word, page_count in map(str.split, sys.stdin)
        if int(page_count) >= 10 or (int(page_count) >= 2 and len(word) > 2 and word in whole_words)
    ][: 36**3 // 4]
    vectors = embed_words([word for _, word in rows], tokenizer)
    related = (encode_neighbors(index, vectors) for index in range(len(rows)))
    with open("src/text/lexicon-weights.json", "w", encoding="utf-8") as file:
        json.dump({"stems": " ".join(stem for stem, _ in rows), "related": " ".join(related)}, file)


main()
