"""Tag each post's spans, then classify every combination of a target, an aspect and an opinion.

Shapes: W words in one document; H the encoder's width; T, A and O candidates of the three roles.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from diaasq_cli.backbones.encoder import Encoder
from diaasq_cli.dialogue import POLARITIES, ROLES
from diaasq_cli.extraction.architectures.extract_classify.crf import TAGS, Crf, read_tags, write_tags
from diaasq_cli.extraction.architectures.extract_classify.recipe import ExtractClassifyRecipe
from diaasq_cli.extraction.architectures.flat import FlatNetwork
from diaasq_cli.extraction.architectures.links import ASPECT, MOST_ROWS, TARGET, likeliest, link_labels
from diaasq_cli.extraction.document import PAIRS, Document, Findings, Row, WordSpan

Candidates = Sequence[Sequence[WordSpan | None]]
MOST_SPANS = 48
"""Of one role. The combinations grow with its cube."""
FLOOR = 0.02


def _by_post(document: Document, values: Tensor) -> Tensor:
    """From [W, ...] to a padded row for each post that has words."""
    lengths = [length for length in np.diff(document.bounds).tolist() if length]
    return pad_sequence(list(values.split(lengths)), batch_first=True)


def _with_implicit(spans: Sequence[Sequence[WordSpan]]) -> Candidates:
    targets, aspects, opinions = spans
    return [None, *targets], [None, *aspects], opinions


class ExtractClassifyNetwork(FlatNetwork):
    """The text's first piece stands for an unnamed target or aspect, and tells whether there is one."""

    anchored = True

    def __init__(self, encoder: Encoder, recipe: ExtractClassifyRecipe) -> None:
        super().__init__(encoder, recipe)
        self.emissions, self.crf = nn.Linear(encoder.width, TAGS), Crf()
        self.implicit = nn.Linear(encoder.width, 2)
        self.roles = nn.ModuleList(nn.Linear(encoder.width, recipe.pair_width) for _ in ROLES)
        self.same_post = nn.Parameter(torch.randn(len(PAIRS), recipe.pair_width))
        self.classes = nn.Linear(recipe.pair_width, 1 + len(POLARITIES))
        with torch.no_grad():
            self.emissions.bias[0] = 3.0  # most words are in no span
            self.classes.bias[0] = 4.0  # and most combinations are invalid

    def combinations(
        self, document: Document, marker: Tensor, words: Tensor, candidates: Candidates
    ) -> Tensor:
        """Logits [T, A, O, 4] of "invalid" and the polarities, from mean states and shared posts."""
        states, terms, posts = torch.cat([words, marker[None]]), [], []
        places = torch.arange(len(states), device=words.device)
        for layer, spans in zip(self.roles, candidates, strict=True):
            ends = self.tensor([span or (len(words), len(words)) for span in spans])
            inside = ((ends[:, :1] <= places) & (places <= ends[:, 1:])).float()
            terms.append(layer(inside / inside.sum(1, keepdim=True) @ states))
            posts.append(ends.new_tensor([document.post_of(span[0]) if span else -1 for span in spans]))
        targets, aspects, opinions = terms
        by_role = torch.meshgrid(*posts, indexing="ij")
        together = torch.stack([by_role[i] == by_role[j] for i, j in PAIRS], dim=3).float()
        hidden = targets[:, None, None] + aspects[:, None] + opinions + together @ self.same_post
        return self.classes(hidden.relu())

    def cost(self, document: Document, labels: Findings, marker: Tensor, words: Tensor) -> Tensor:
        """The tags, whether anything is implicit, and the combinations of the labelled spans."""
        tags = torch.tensor(write_tags(labels, len(words)), device=words.device)
        parts = self.emissions(words), tags, torch.ones_like(tags).bool()
        tagging = self.crf.loss(*(_by_post(document, part) for part in parts))
        candidates = _with_implicit([sorted(spans) for spans in labels.spans])
        classes = torch.from_numpy(link_labels(labels, candidates, range(len(ROLES)))).to(words.device)
        implicit = torch.stack([classes[0].any(), classes[:, 0].any()]).float()
        logits = self.combinations(document, marker, words, candidates).flatten(0, 2)
        return (
            tagging
            + functional.binary_cross_entropy_with_logits(self.implicit(marker), implicit, reduction="sum")
            + functional.cross_entropy(logits, classes.flatten(), reduction="sum")
        )

    def find(self, document: Document, marker: Tensor, words: Tensor) -> Findings:
        emissions = self.emissions(words)
        real = _by_post(document, torch.ones_like(emissions[:, 0]).bool())
        tagged = read_tags(self.crf.decode(_by_post(document, emissions), real)[real].tolist())
        outside = emissions.softmax(1)[:, 0].tolist()
        spans = [sorted(own, key=lambda span: outside[span[0]])[:MOST_SPANS] for own in tagged]
        candidates = _with_implicit(spans)
        scores, polarities = self.combinations(document, marker, words, candidates).softmax(3)[..., 1:].max(3)
        implicit = self.implicit(marker).sigmoid()
        scores[0] *= implicit[TARGET]
        scores[:, 0] *= implicit[ASPECT]
        chances, signs = scores.cpu().numpy(), polarities.cpu().numpy()
        rows = [
            Row(
                tuple(own[number] for own, number in zip(candidates, at, strict=True)),
                int(signs[at]),
                float(chances[at]),
            )
            for at in map(tuple, likeliest(chances, MOST_ROWS, FLOOR))
        ]
        return Findings(tuple(dict.fromkeys(own, 1.0) for own in tagged), rows)
