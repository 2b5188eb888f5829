import pytest
import torch
from torch.nn import functional

from diaasq_cli.backbones import precision as kernels
from diaasq_cli.backbones.int8_adapter import int8_adapted
from diaasq_cli.errors import notice_once
from diaasq_cli.nn import devices
from diaasq_cli.nn.attention import attend, attention_bias
from diaasq_cli.nn.dropout import Dropout

CPU = torch.device("cpu")
X86 = pytest.mark.skipif(not devices.cpu_has("avx2"), reason="int8 runs on x86")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("precision", ["float32", "bfloat16", pytest.param("int8", marks=X86)])
def test_each_precision_is_close_to_float32_whatever_else_is_in_the_batch(precision):
    weight, bias, inputs = torch.randn(48, 64), torch.randn(48), torch.randn(9, 64)
    inputs[1], inputs[2], weight[0] = 0, 1000 * inputs[2], 0
    exact = functional.linear(inputs, weight, bias)
    found = kernels.fast_linear(weight, bias, precision)(inputs).float()
    assert ((found - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03


@X86
def test_int8_after_gelu_keeps_the_values_below_zero():
    weight, bias = torch.randn(48, 64), torch.zeros(48)
    inputs = functional.gelu(torch.stack([torch.randn(64), -torch.randn(64).abs(), 30 * torch.randn(64)]))
    exact = functional.linear(inputs, weight)
    found = kernels.fast_linear(weight, bias, "int8", after_gelu=True)(inputs)
    assert ((found - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03


@pytest.mark.parametrize(
    ("instructions", "inference", "training"),
    [
        ({"avx2", "avx512_bf16", "amx_bf16"}, "bfloat16", "bfloat16"),
        pytest.param({"avx2", "avx512_bf16"}, "int8", "bfloat16", marks=X86),
        pytest.param({"avx2"}, "int8", "int8", marks=X86),
        (set(), "float32", "float32"),
    ],
)
def test_the_precision_follows_the_processor(monkeypatch, instructions, inference, training):
    monkeypatch.setattr(devices, "_capabilities", lambda: dict.fromkeys(instructions, True))
    assert kernels.fastest_precision(CPU) == inference
    assert kernels.training_precision(CPU) == training


def test_an_intel_processor_needs_amx_for_bfloat16(monkeypatch):
    has = {"cpu_name": "Intel Xeon", "avx512_bf16": True}
    monkeypatch.setattr(devices, "_capabilities", lambda: has)
    assert not devices.has_bfloat16(CPU)
    has["amx_bf16"] = True
    assert devices.has_bfloat16(CPU)


@X86
def test_an_adapter_over_int8_gets_the_gradients_of_float32():
    frozen = torch.nn.Linear(64, 48).requires_grad_(False)
    inputs, down, up = leaves = [torch.randn(2, 9, 64), torch.randn(4, 64) / 8, torch.randn(48, 4) / 4]
    for leaf in leaves:
        leaf.requires_grad_()
    pull = torch.randn(2, 9, 48) * 1e-6
    exact, found = (
        [outputs, *torch.autograd.grad(outputs, leaves, pull)]
        for outputs in (
            frozen(inputs) + inputs @ down.T @ up.T,
            int8_adapted(frozen.weight, frozen.bias, down, up)(inputs),
        )
    )
    assert max((a - b).norm() / b.norm() for a, b in zip(found, exact, strict=True)) < 0.02


def test_attention_in_bfloat16_equals_the_fused_kernel():
    heads, mask = torch.randn(3, 2, 4, 16, 8), (torch.rand(2, 16, 16) > 0.5) | torch.eye(16, dtype=torch.bool)
    exact = attend(*heads, attention_bias(mask, torch.float32))
    found = attend(*heads.bfloat16(), attention_bias(mask, torch.bfloat16))
    torch.testing.assert_close(found.float(), exact, atol=0.05, rtol=0)


@pytest.mark.parametrize("share", [0.1, 0.7])
def test_dropout_drops_its_share_and_keeps_the_mean(share):
    ones, dropout = torch.ones(333, 301), Dropout(share)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean() == pytest.approx(share, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    assert dropout.eval()(ones).equal(ones)


@X86
@pytest.mark.parametrize("fault", [AttributeError, RuntimeError])
def test_a_private_kernel_that_is_gone_or_refuses_gives_way_to_a_public_one(monkeypatch, caplog, fault):
    def refuse(*_):
        raise fault

    notice_once.cache_clear()
    monkeypatch.setattr(kernels, "_int8", refuse)
    monkeypatch.setattr(devices, "_capabilities", lambda: {"avx2": True})
    weight, inputs = torch.randn(8, 16), torch.randn(3, 16)
    torch.testing.assert_close(kernels.fast_linear(weight, None, "int8")(inputs), inputs @ weight.T)
    assert kernels.fastest_precision(CPU) == "float32" and "slower" in caplog.text


@X86
def test_a_torch_that_lists_no_capabilities_still_runs_in_int8(monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    assert kernels.fastest_precision(CPU) == "int8"
