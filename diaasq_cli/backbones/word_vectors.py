"""Starting word vectors from a pretrained encoder's input table."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from diaasq_cli.backbones.encoder_files import TOKENIZER, WEIGHTS, read_tokenizer
from diaasq_cli.errors import DiaasqError
from diaasq_cli.model_folder.hub import hub_folder

_FILES = (TOKENIZER, WEIGHTS)


def pretrained_vectors(encoder: str, words: Sequence[str], width: int) -> Tensor:
    """Vectors [words, at most width] of unit variance: the principal components of each word's mean piece."""
    folder = Path(encoder) if Path(encoder).is_dir() else hub_folder(encoder, None, _FILES, _FILES)
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise DiaasqError(f"{encoder} has no {missing[0]}. Name another encoder, or none.")
    with safe_open(folder / WEIGHTS, "pt") as weights:
        tables = [name for name in weights.offset_keys() if name.endswith("word_embeddings.weight")]
        if not tables:
            raise DiaasqError(f"{encoder} has no table of word vectors. Name a BERT-like encoder, or none.")
        table = weights.get_tensor(tables[0]).float()
    tokenizer = read_tokenizer(folder)
    pieces = [tokenizer.encode(f" {word}", add_special_tokens=False).ids or [0] for word in words]
    starts = torch.tensor([0, *accumulate(map(len, pieces))][:-1])
    vectors = functional.embedding_bag(
        torch.tensor([piece for ids in pieces for piece in ids]), table, starts
    )
    vectors = vectors - vectors.mean(0)
    vectors = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    return functional.normalize(vectors, dim=1) * vectors.shape[1] ** 0.5
