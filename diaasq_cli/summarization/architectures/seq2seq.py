"""Summarise with a Hugging Face sequence-to-sequence model, such as BART or T5."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from diaasq_cli.backbones.seq2seq import Seq2SeqFiles
from diaasq_cli.dialogue import Dialogue
from diaasq_cli.summarization.method import BEAM, Options, Summary, divide, joined, speaker_name

_BATCH, _NEW_TOKENS, _UNSTATED_LIMIT = 4, 128, 1024


class Seq2Seq:
    """A `Method`. The model reads a `Name: text` line for each utterance, as SAMSum is written."""

    def __init__(self, files: Seq2SeqFiles, options: Options) -> None:
        self.files, self.beam = files, options.beam or BEAM
        self.device, self.full_precision = options.device, options.full_precision

    def fingerprint(self) -> str:
        return f"{self.files.digest()} {self.beam} {self.full_precision}"

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return self.files.load(self.device, self.full_precision)

    def _inputs(self, dialogue: Dialogue, words: int | None = None) -> Iterator[list[int]]:
        """The tokens of each part, halved as often as it takes to fit the model."""
        tokenizer, model = self._loaded
        limit = min(
            tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", _UNSTATED_LIMIT)
        )
        tasks = getattr(model.config, "task_specific_params", None) or {}
        prefix = tasks.get("summarization", {}).get("prefix") or ""
        words = words or limit
        for part, _ in divide(dialogue, turns=limit, words=words):
            lines = (f"{speaker_name(post)}: {post.text.strip()}" for post in part.utterances)
            tokens = tokenizer(prefix + "\n".join(lines), verbose=False)["input_ids"]
            if len(tokens) > limit and words > 1:
                yield from self._inputs(part, words // 2)
            else:
                yield from (tokens[start : start + limit] for start in range(0, len(tokens), limit))

    def _generate(self, inputs: Sequence[list[int]]) -> list[str]:
        tokenizer, model = self._loaded
        stated = model.generation_config.max_new_tokens or (model.generation_config.max_length or 0) > 20
        length = {} if stated else {"max_new_tokens": _NEW_TOKENS}
        order = sorted(range(len(inputs)), key=lambda index: len(inputs[index]))
        texts: dict[int, str] = {}
        for start in range(0, len(order), _BATCH):
            indices = order[start : start + _BATCH]
            batch = tokenizer.pad({"input_ids": [inputs[index] for index in indices]}, return_tensors="pt")
            output = model.generate(**batch.to(model.device), num_beams=self.beam, do_sample=False, **length)
            texts.update(zip(indices, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True))
        return [" ".join(texts[index].split()) for index in range(len(inputs))]

    def summarize(self, dialogues: Sequence[Dialogue]) -> list[Summary]:
        divided = [list(self._inputs(dialogue)) for dialogue in dialogues]
        summaries = map(Summary, self._generate([tokens for parts in divided for tokens in parts]))
        return [joined(list(islice(summaries, len(parts)))) for parts in divided]
