"""An encoder of any family as a transformers model, with a low-rank adapter or with its own layers free."""

from collections.abc import Mapping
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers import AttentionInterface, AutoConfig, AutoModel
from transformers.utils import logging

from diaasq_cli.backbones.encoder import Encoder, merge_adapter, own_weights
from diaasq_cli.backbones.encoder_files import EncoderFiles
from diaasq_cli.backbones.int8_adapter import int8_adapted
from diaasq_cli.backbones.precision import Precision, fast_linear
from diaasq_cli.errors import DiaasqError
from diaasq_cli.nn.attention import attend
from diaasq_cli.nn.devices import autocast
from diaasq_cli.nn.dropout import Dropout


def _attention(_: nn.Module, q: Tensor, k: Tensor, v: Tensor, bias: Tensor, **__: Any) -> tuple[Tensor, None]:
    return attend(q, k, v, bias), None


AttentionInterface.register("diaasq", _attention)


def _speed_up(layer: Any, precision: Precision) -> None:
    layer.cast_input_dtype_enabled = False  # peft would cast each input up, and autocast down again
    if precision == "int8":
        layer.forward = int8_adapted(
            layer.base_layer.weight,
            layer.base_layer.bias,
            layer.lora_A.default.weight,
            layer.lora_B.default.weight,
        )


def _reduce(layer: Any, precision: Precision) -> None:
    linear = fast_linear(layer.weight.data, layer.bias, precision)
    layer.forward = lambda inputs: linear(inputs.flatten(0, -2)).unflatten(0, inputs.shape[:-1]).float()
    layer.weight.data = layer.weight.new_empty(0)


class TunableEncoder(Encoder):
    """The embeddings stay frozen. An adapter's update is added unscaled: alpha equals the rank.

    Only frozen layers can run in int8, so full tuning takes float32 in its place.
    """

    def __init__(
        self,
        files: EncoderFiles,
        *,
        adapter_rank: int = 0,
        dropout: float = 0.0,
        precision: Precision = "float32",
        pretrained: bool = True,
    ) -> None:
        super().__init__(files)
        self.precision: Precision = "float32" if precision == "int8" and not adapter_rank else precision
        self.kind = torch.bfloat16 if precision == "bfloat16" else torch.float32
        logging.disable_progress_bar()
        logging.set_verbosity_error()  # it would list the language-model head that is left unused
        self.family, self.config = files.family, files.config
        dropouts = dict.fromkeys(self.family.dropouts, dropout) | {self.family.attention_dropout: 0.0}
        config = AutoConfig.from_pretrained(files.folder, **dropouts)
        options = {**self.family.options, "dtype": torch.float32, "attn_implementation": "diaasq"}
        try:
            self.model = (
                AutoModel.from_pretrained(files.folder, config=config, **options)
                if pretrained
                else AutoModel.from_config(config, **options)
            )
        except OSError as error:
            raise DiaasqError(f"The encoder in {files.folder} cannot be loaded: {error}") from None
        self.model.embeddings.requires_grad_(False)
        for module in list(self.model.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Dropout):
                    setattr(module, name, Dropout(child.p))
        if rank := adapter_rank:
            adapter = LoraConfig(r=rank, lora_alpha=rank, target_modules=list(self.family.adapted))
            inject_adapter_in_model(adapter, self.model)
            for module in self.model.modules():
                if isinstance(module, LoraLayer):
                    _speed_up(module, precision)
            for parameter in self.model.parameters():  # cast once, not at every step
                if not parameter.requires_grad:
                    parameter.data = parameter.data.to(self.kind)

    @classmethod
    @torch.no_grad()
    def for_inference(
        cls, files: EncoderFiles, tuned: Mapping[str, Tensor], precision: Precision, device: torch.device
    ) -> "TunableEncoder":
        """With a model's weights merged in, and its linear layers in the given precision."""
        own = own_weights(tuned)
        whole = {name: value for name, value in own.items() if ".lora_" not in name}
        with torch.random.fork_rng(devices=[]):
            encoder = cls(files, pretrained=not whole).requires_grad_(False).eval().to(device)
        encoder.model.load_state_dict(whole, strict=False)
        for name, layer in encoder.model.named_modules():
            if isinstance(layer, nn.Linear):
                merge_adapter(layer.weight, name, own)
                _reduce(layer, precision)
        return encoder

    def freeze(self, layers: int) -> None:
        """Stop training the lowest layers."""
        self.model.get_submodule(self.family.layers)[:layers].requires_grad_(False)

    def forward(self, ids: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        with autocast(ids.device, self.kind == torch.bfloat16):
            output = self.model(
                input_ids=ids,
                position_ids=self.position_ids(positions),
                **self.family.inputs(self.config, positions, mask, self.kind),
            )
        return output.last_hidden_state.float()
