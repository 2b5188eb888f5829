"""T5, trained to write a document's quadruples, and greedy decoding that scores each sentence."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from diaasq_cli import storage
from diaasq_cli.backbones.encoder_files import CONFIG, OWN_ENCODER, TOKENIZER
from diaasq_cli.errors import DiaasqError
from diaasq_cli.extraction.architectures.paraphrase.recipe import ParaphraseRecipe
from diaasq_cli.extraction.architectures.paraphrase.sentences import (
    SEPARATOR,
    align,
    source_text,
    target_text,
)
from diaasq_cli.extraction.document import Document, Findings
from diaasq_cli.nn.batching import by_length
from diaasq_cli.nn.dropout import Dropout

BATCH_PIECES = 4096
"""Each step of decoding reads all of the decoder's weights, so wide batches pay on a CPU too."""
LONGEST_SENTENCE, MOST_REPEATS = 128, 3
"""Decoding stops at a sentence of this many pieces, or at one that has come this often: it is in a loop."""
_IGNORED = -100


class Draft:
    """The sentences written so far for one document, each with its probability."""

    def __init__(self, room: int, separator: int, end: int) -> None:
        self.room, self.separator, self.end = room, separator, end
        self.sentences: list[tuple[tuple[int, ...], float]] = []
        self.going = True
        self._seen: Counter[tuple[int, ...]] = Counter()
        self._pieces: list[int] = []
        self._log_p = 0.0

    def add(self, piece: int, log_p: float) -> None:
        """Take the next piece. There is `room` for so many sentences."""
        if piece not in (self.separator, self.end):
            self._pieces.append(piece)
            self._log_p += log_p
            self.going = len(self._pieces) < LONGEST_SENTENCE
            return
        sentence = tuple(self._pieces)
        self.sentences.append((sentence, math.exp(self._log_p)))
        self._seen[sentence] += 1
        self._pieces, self._log_p = [], 0.0
        looping = self._seen[sentence] >= MOST_REPEATS
        self.going = piece != self.end and not looping and len(self.sentences) < self.room


class Paraphraser(nn.Module):
    """The embeddings stay frozen, and with them the output layer where T5 ties the two."""

    def __init__(self, tokenizer: Tokenizer, model: Any, recipe: ParaphraseRecipe) -> None:
        super().__init__()
        if model.config.model_type not in ("t5", "mt5"):
            raise DiaasqError(f"{recipe.encoder} is a {model.config.model_type} model. Use a T5 or an mT5.")
        self.tokenizer, self.model = tokenizer, model
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.separator = self._pieces(SEPARATOR)[-2]
        model.get_input_embeddings().requires_grad_(False)
        for module in list(model.modules()):
            if hasattr(module, "dropout"):  # a number in the attention layers
                module.dropout = Dropout(recipe.dropout) if isinstance(module.dropout, nn.Dropout) else 0.0

    @staticmethod
    def parts(folder: Path) -> tuple[Tokenizer, Any]:
        """The tokenizer that `save_parts` stored in a model's folder, and a T5 that awaits its weights."""
        own = folder / OWN_ENCODER
        try:
            tokenizer, config = Tokenizer.from_file(str(own / TOKENIZER)), AutoConfig.from_pretrained(own)
        except Exception:  # tokenizers raises nothing narrower
            raise DiaasqError(f"{own} is missing or damaged. Restore it from a copy.") from None
        with torch.random.fork_rng(devices=[]):
            return tokenizer, AutoModelForSeq2SeqLM.from_config(config)

    def save_parts(self, folder: Path) -> None:
        """Store the tokenizer and T5's sizes, so that the model needs no download."""
        storage.write_text(folder / OWN_ENCODER / TOKENIZER, self.tokenizer.to_str())
        storage.write_text(folder / OWN_ENCODER / CONFIG, self.model.config.to_json_string())

    def _pieces(self, text: str) -> list[int]:
        return [*self.tokenizer.encode(text, add_special_tokens=False).ids, self.model.config.eos_token_id]

    def _padded(self, texts: Sequence[list[int]]) -> Tensor:
        rows = list(map(torch.tensor, texts))
        return pad_sequence(rows, batch_first=True, padding_value=_IGNORED).to(self.model.device)

    def loss(self, documents: Sequence[Document]) -> Tensor:
        """The summed cross-entropy of the labelled documents' sentences."""
        sources = self._padded([self._pieces(source_text(d)) for d in documents])
        targets = self._padded([self._pieces(target_text(d, d.labels)) for d in documents if d.labels])
        logits = self.model(
            input_ids=sources.clamp(min=0),
            attention_mask=sources != _IGNORED,
            decoder_input_ids=self.model.prepare_decoder_input_ids_from_labels(targets),
            use_cache=False,
        ).logits
        return functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), reduction="sum")

    @torch.inference_mode()
    def predict(self, documents: Sequence[Document]) -> list[Findings]:
        """Each document's rows, in order."""
        sources = [self._pieces(source_text(document)) for document in documents]
        drafts = [Draft(len(d.words), self.separator, self.model.config.eos_token_id) for d in documents]
        for batch in by_length(list(map(len, sources)), BATCH_PIECES):
            self._write([sources[index] for index in batch], [drafts[index] for index in batch])
        return [
            align(document, ((self.tokenizer.decode(list(pieces)), p) for pieces, p in draft.sentences))
            for document, draft in zip(documents, drafts, strict=True)
        ]

    def _write(self, sources: Sequence[list[int]], drafts: Sequence[Draft]) -> None:
        """Greedy decoding, which tells each draft its next piece and ends the rows of those that are done."""

        def follow(_: Tensor, logits: Tensor) -> Tensor:
            log_p, pieces = logits.log_softmax(1).max(1)
            for draft, piece, own, row in zip(drafts, pieces.tolist(), log_p.tolist(), logits, strict=True):
                if draft.going:
                    draft.add(piece, own)
                if not draft.going:
                    row[draft.end] = torch.inf
            return logits

        padded = self._padded(sources)
        self.model.generate(
            input_ids=padded.clamp(min=0),
            attention_mask=padded != _IGNORED,
            logits_processor=[follow],
            num_beams=1,
            do_sample=False,
            max_new_tokens=LONGEST_SENTENCE * max(draft.room for draft in drafts),
        )
