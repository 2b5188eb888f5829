"""Quote the likeliest utterances."""

from collections.abc import Sequence

import torch

from diaasq_cli.errors import notice_once
from diaasq_cli.model_folder import ModelFolder
from diaasq_cli.summarization.architectures.extractive import quote_best
from diaasq_cli.summarization.architectures.summarunner.network import SummaRunner
from diaasq_cli.summarization.architectures.summarunner.recipe import Selection
from diaasq_cli.summarization.data.source import ModelInput
from diaasq_cli.summarization.data.vocabulary import Vocabulary
from diaasq_cli.summarization.decoding.generation import Generated, batches
from diaasq_cli.summarization.decoding.loaded import LoadedSummarizer
from diaasq_cli.summarization.method import Options


@torch.inference_mode()
def rate(model: SummaRunner, vocabulary: Vocabulary, sources: Sequence[ModelInput]) -> list[list[float]]:
    """The logit of each source's utterances."""
    results: dict[int, torch.Tensor] = {}
    for indices, batch in batches(model, vocabulary, sources):
        logits = model(batch).cpu().split([sources[index].utterances for index in indices])
        results.update(zip(indices, logits, strict=True))
    return [results[index].tolist() for index in range(len(sources))]


def quotation(source: ModelInput, logits: Sequence[float], count: int) -> str:
    """The best utterances that have text, after their speakers' names."""
    posts = [post for post, text in enumerate(source.texts) if text.strip()]
    lines = [(source.utterance(post).tokens[0].text, source.texts[post]) for post in posts]
    return quote_best(lines, [logits[post] for post in posts], count)


class LoadedSummaRunner(LoadedSummarizer):
    """It has no search."""

    decoding = Selection

    def __init__(self, folder: ModelFolder, options: Options) -> None:
        super().__init__(folder, options)
        if options.beam:
            notice_once(f"{folder.name} quotes utterances, so --beam has no effect on it.")

    def generate(self, sources: Sequence[ModelInput]) -> list[Generated]:
        rated = zip(sources, rate(self.network, self.vocabulary, sources), strict=True)
        return [Generated(quotation(source, own, self.search.utterances), []) for source, own in rated]
