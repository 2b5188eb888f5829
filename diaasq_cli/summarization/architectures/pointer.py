"""A network that writes by generating or copying each word (See et al., 2017), whatever reads the dialogue.

Shapes: B dialogues, K hypotheses for each, T steps, W words in all, L source words, G generated words,
E edges, D width, X width of a word vector.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from diaasq_cli.summarization.architectures.decoders import NEVER, Decoder, Memory
from diaasq_cli.summarization.architectures.word_network import WordNetwork
from diaasq_cli.summarization.data.batch import NO_SYMBOL, TensorBatch
from diaasq_cli.summarization.data.vocabulary import START
from diaasq_cli.summarization.recipe import PointerRecipe


class Reading(NamedTuple):
    """What an encoder makes of a batch."""

    states: Tensor  # [B, L, D]
    whole: Tensor | None = None  # [B, D]: what starts the decoder, if not the average state
    weights: Tensor | None = None  # [E]: a graph layer's weight for each edge


class PointerNetwork(WordNetwork, ABC):
    """A subclass adds its encoder, and then calls `add_decoder`.

    One table of word vectors serves the encoder, the decoder and the output layer.
    """

    recipe: PointerRecipe

    def add_decoder(self, decoder: Decoder, width: int) -> None:
        """Add a decoder of this width and the layers after it, and draw the word vectors."""
        self.decoder = decoder
        self.output = nn.Linear(2 * width, self.recipe.word_width)
        self.output_bias = nn.Parameter(torch.zeros(self.generated))
        self.switch = nn.Linear(2 * width + self.recipe.word_width, 1)
        self.draw_vectors()

    @abstractmethod
    def read(self, vectors: Tensor, batch: TensorBatch) -> Reading:
        """Encode the word vectors [W, X]."""

    def attention_loss(self, attention: Tensor, done: float) -> Tensor | float:
        """What the log attention [B, T, L] adds to each step's loss, with this share of training done."""
        return 0.0

    def encode(self, batch: TensorBatch) -> tuple[Memory, Tensor]:
        """What the decoder works from, and each edge's weight [E]."""
        vectors = self.embed(batch)
        states, whole, weights = self.read(vectors, batch)
        real = batch.symbols != NO_SYMBOL
        memory = Memory(
            states=states,
            keys=self.decoder.key(states),
            vectors=functional.embedding(batch.places, vectors),
            symbols=batch.symbols,
            padding=~real[:, None] * NEVER,
            whole=(states * real[..., None]).sum(1) / real[..., None].sum(1) if whole is None else whole,
        )
        return memory, vectors.new_zeros(len(batch.edges.kind)) if weights is None else weights

    def decode(
        self, previous: Tensor, memory: Memory, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Read symbols [B * K, T], and give the next word's distribution after each.

        Returns the log-probabilities of generating each word [B * K, T, G], the log attention
        [B * K, T, L], the logit of p_gen [B * K, T, 1], and the next state.
        """
        places = (previous.view(len(memory.symbols), -1, 1) == memory.symbols[:, None]).float()
        copied = places / places.sum(-1, keepdim=True).clamp(min=1)  # [B, K * T, L]
        words = torch.where(
            (previous < self.generated)[..., None],
            self.words(previous.clamp(max=self.generated - 1)),
            (copied @ memory.vectors).view(*previous.shape, -1),
        )
        features, attention, state = self.decoder(words, copied, memory, state)
        features = self.dropout(features)
        logits = functional.linear(
            self.output(features), self.words.weight[: self.generated], self.output_bias
        )
        switch = self.switch(torch.cat([features, words], dim=-1))
        return logits.float().log_softmax(-1), attention, switch.float(), state

    def loss(self, batch: TensorBatch, targets: Tensor, done: float = 1.0) -> Tensor:
        """The sum over dialogues of the negative log-likelihood of targets [B, T].

        Every word weighs the same: the sum is divided by the batch's mean length. With `consistency`, the
        second half of the batch repeats the first.
        """
        memory, _ = self.encode(batch)
        real, targets = targets != NO_SYMBOL, targets.clamp(min=0)
        previous = functional.pad(targets[:, :-1], (1, 0), value=START)
        vocabulary, attention, switch, _ = self.decode(previous, memory, self.decoder.start(memory))
        generate, copy = (
            vocabulary + functional.logsigmoid(switch),
            attention + functional.logsigmoid(-switch),
        )
        wanted = targets[..., None]
        ways = [
            generate.gather(2, wanted.clamp(max=self.generated - 1)).masked_fill(
                wanted >= self.generated, NEVER
            ),
            copy.masked_fill(wanted != memory.symbols[:, None], NEVER),
        ]
        losses = -torch.cat(ways, dim=-1).logsumexp(-1)  # [B, T]
        if smoothing := self.recipe.label_smoothing:
            losses = torch.lerp(losses, -vocabulary.mean(-1), smoothing)
        losses = losses + self.attention_loss(attention, done)
        if self.recipe.consistency:
            first, second = torch.cat([generate, copy], dim=-1).chunk(2)
            divergence = ((first.exp() - second.exp()) * (first - second)).sum(-1) / 2
            losses, real = sum(losses.chunk(2)) / 2 + self.recipe.consistency * divergence, real[: len(first)]
        return (losses * real).sum() * len(real) / real.sum()
