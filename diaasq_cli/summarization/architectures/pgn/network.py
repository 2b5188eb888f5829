"""A BiLSTM over the whole dialogue, and an LSTM whose attention knows its own coverage (sections 2.1 to 2.3).

Shapes: B dialogues, K hypotheses for each, T steps, L source words, D width, A width of the attention.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.nn.dropout import Dropout
from diaasq_cli.summarization.architectures.decoders import Decoder, Memory
from diaasq_cli.summarization.architectures.node_encoder import NodeEncoder
from diaasq_cli.summarization.architectures.pgn.recipe import PgnRecipe
from diaasq_cli.summarization.architectures.pointer import PointerNetwork, Reading
from diaasq_cli.summarization.data.batch import NO_SYMBOL, TensorBatch
from diaasq_cli.summarization.data.vocabulary import Vocabulary


class CoverageDecoder(Decoder):
    """e_ti = v tanh(W_h h_i + W_s s_t + w_c c_ti + b), where c_t sums the attention of the earlier steps."""

    def __init__(self, recipe: PgnRecipe) -> None:
        super().__init__()
        self.lstm = nn.LSTM(recipe.word_width, recipe.width, batch_first=True)
        self.key = nn.Linear(recipe.width, recipe.attention_width, bias=False)
        self.query = nn.Linear(recipe.width, recipe.attention_width)
        self.covered = nn.Parameter(torch.zeros(recipe.attention_width))
        self.score = nn.Linear(recipe.attention_width, 1, bias=False)
        self.dropout = Dropout(recipe.dropout)

    def start(self, memory: Memory) -> Tensor:
        """The first state [1, B, 2D + L]: hidden, cell and coverage."""
        return functional.pad(memory.whole.float(), (0, memory.symbols.shape[1]))[None]

    def forward(
        self, words: Tensor, copied: Tensor, memory: Memory, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        size, length, width = memory.states.shape
        hidden, cell, coverage = state.split([width, width, length], dim=-1)
        states, (hidden, cell) = self.lstm(self.dropout(words), (hidden.contiguous(), cell.contiguous()))
        queries = self.query(states)
        # One product [L, 2] @ [2, A] gives both the coverage's term and the query's.
        terms = torch.stack([self.covered.to(queries.dtype).expand_as(queries), queries], dim=2)
        keys = memory.keys.repeat_interleave(len(words) // size, dim=0)  # [B * K, L, A]
        padding = memory.padding[:, 0].repeat_interleave(len(words) // size, dim=0)
        coverage, steps = coverage[0], []
        for term in terms.unbind(1):
            inputs = functional.pad(coverage[..., None], (0, 1), value=1)
            scores = self.score(torch.baddbmm(keys, inputs, term).tanh_()).squeeze(-1)
            steps.append((scores + padding).log_softmax(-1))
            coverage = coverage + steps[-1].exp()
        attention = torch.stack(steps, dim=1)  # [B * K, T, L]
        context = (attention.exp().view(size, -1, length) @ memory.states).view(states.shape)
        return torch.cat([states, context], dim=-1), attention, torch.cat([hidden, cell, coverage[None]], -1)


class PointerGenerator(PointerNetwork):
    """The encoder's final states start the decoder."""

    recipe: PgnRecipe

    def __init__(self, recipe: PgnRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        width = recipe.width
        self.encoder = NodeEncoder(
            word_width=recipe.word_width, width=width, layers=1, dropout=recipe.dropout
        )
        self.bridge = nn.Linear(width, 2 * width)
        self.add_decoder(CoverageDecoder(recipe), width)

    def read(self, vectors: Tensor, batch: TensorBatch) -> Reading:
        words, _ = self.encoder(vectors, batch)
        states = functional.embedding(batch.places, self.dropout(words))
        last = (batch.symbols != NO_SYMBOL).sum(1) - 1
        forwards, backwards = states.chunk(2, dim=-1)
        ends = torch.cat([forwards.take_along_dim(last[:, None, None], dim=1), backwards[:, :1]], dim=-1)
        return Reading(states, self.bridge(ends[:, 0]).tanh())

    def attention_loss(self, attention: Tensor, done: float) -> Tensor | float:
        """The coverage loss: how far each step's attention overlaps that of the earlier ones."""
        if done < 1 - self.recipe.coverage_share:
            return 0.0
        weights = attention.exp()
        return self.recipe.coverage * torch.minimum(weights, weights.cumsum(1) - weights).sum(-1)
