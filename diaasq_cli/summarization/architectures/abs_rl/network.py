"""The rewriter (section 2.2), which also holds the extractor."""

from torch import Tensor
from torch.nn import functional

from diaasq_cli.summarization.architectures.abs_rl.extractor import Extractor
from diaasq_cli.summarization.architectures.abs_rl.recipe import AbsRlRecipe
from diaasq_cli.summarization.architectures.decoders import StackedDecoder
from diaasq_cli.summarization.architectures.node_encoder import NodeEncoder
from diaasq_cli.summarization.architectures.pointer import PointerNetwork, Reading
from diaasq_cli.summarization.data.batch import TensorBatch
from diaasq_cli.summarization.data.vocabulary import Vocabulary


class ExtractAndRewrite(PointerNetwork):
    """It reads one utterance and writes one sentence. The extractor shares no weight with it."""

    def __init__(self, recipe: AbsRlRecipe, vocabulary: Vocabulary) -> None:
        super().__init__(recipe, vocabulary)
        word_width, width, dropout = recipe.word_width, recipe.width, recipe.dropout
        self.extractor = Extractor(recipe, vocabulary)
        self.encoder = NodeEncoder(word_width=word_width, width=width, layers=1, dropout=dropout)
        self.add_decoder(StackedDecoder(word_width=word_width, width=width, dropout=dropout), width)

    def read(self, vectors: Tensor, batch: TensorBatch) -> Reading:
        words, utterances = self.encoder(vectors, batch)
        return Reading(functional.embedding(batch.places, self.dropout(words)), utterances)
