"""A reference records its appearance model's precision, and a processor of any kind keeps to it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from tests.support.neural import PROCESSORS
from xvad_engine import InputError, Reference
from xvad_engine.devices import CPU
from xvad_engine.features.dino import load_dino
from xvad_engine.features.linear import linear_layer
from xvad_engine.features.settings import PRECISIONS, choose_settings
from xvad_engine.weights import DINO_SHA256


def embedded(precision):
    image = cv2.resize(np.random.default_rng(0).random((12, 16), np.float32), (112, 84))
    return load_dino(DINO_SHA256, precision).embed(image, np.arange(48))


def test_each_precision_has_its_own_key_and_the_first_releases_key_stands():
    settings = choose_settings([(640, 360)], method="full")
    assert len({replace(settings, precision=name).key for name in ("", *PRECISIONS)}) == 5
    assert settings.key == "6e45e20a21797e8b"


def require(precision):
    if not torch.cpu.get_capabilities().get(PROCESSORS[precision]):
        pytest.skip(f"this processor has no instructions for {precision} to compare with")


def test_eight_bits_give_the_same_vectors_without_their_instructions(processor):
    require("int8")
    processor("int8")
    native = embedded("int8")
    processor("float32")
    assert np.array_equal(embedded("int8"), native)


def test_a_bfloat16_layer_rounds_alike_without_its_instructions(processor):
    """The sums run in another order, which flips a rare rounding. Twelve layers would magnify that."""
    require("bfloat16")
    weight, tokens = torch.randn(2, 384, 384, generator=torch.Generator().manual_seed(0))
    native = linear_layer(weight, weight[0], torch.bfloat16, CPU)(tokens)
    processor("float32")
    emulated = linear_layer(weight, weight[0], torch.bfloat16, CPU)(tokens)
    assert (emulated != native).float().mean() < 0.001


def test_a_gpus_precision_can_be_computed_on_a_processor():
    exact = embedded("float32")
    assert 0 < np.linalg.norm(embedded("float16") - exact) < 0.01 * np.linalg.norm(exact)


def in_precision(reference, precision):
    return Reference(
        replace(reference.model, settings=replace(reference.model.settings, precision=precision))
    )


def test_a_reference_scores_in_its_own_precision_wherever_it_is_opened(town, runner, processor, tmp_path):
    assert town.reference.model.settings.precision in PRECISIONS
    in_precision(town.reference, "float32").save(tmp_path / "a.xvad")
    here = Reference.load(tmp_path / "a.xvad").score(runner).scores
    processor("float32")
    assert np.array_equal(Reference.load(tmp_path / "a.xvad").score(runner).scores, here)
    assert not np.array_equal(in_precision(town.reference, "int8").score(runner).scores, here)


def test_a_precision_that_this_release_lacks_is_named(town, tmp_path):
    in_precision(town.reference, "float8").save(tmp_path / "a.xvad")
    with pytest.raises(InputError, match="it needs float8 precision"):
        Reference.load(tmp_path / "a.xvad")
