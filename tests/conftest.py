import os
import tempfile

import pytest
import torch
from hypothesis import settings

import viz_transformer as vt
from viz_transformer.model import Config, Transformer

from . import families
from .mock_hub import MockHub

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)
_data = tempfile.TemporaryDirectory()  # in place of the user's own saved models and runs
os.environ["VIZ_TRANSFORMER_HOME"] = _data.name


@pytest.fixture(scope="session")
def translator():
    return vt.load("translator")


@pytest.fixture(scope="session")
def trace(translator):
    return translator.trace("我喜欢猫。")


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The folder of a tiny random model of a family, with a tokenizer."""
    root = tmp_path_factory.mktemp("models")
    return lambda family: root / family if (root / family).exists() else families.save(family, root / family)


@pytest.fixture(scope="session")
def hub(saved):
    with MockHub(saved) as running:
        yield running


@pytest.fixture
def small():
    """A small untrained Transformer, in which no bias is zero and no norm is the identity."""
    torch.manual_seed(0)
    module = Transformer(Config(50, width=32, heads=4, encoder_layers=2, decoder_layers=2, feed_forward_width=48))
    for parameter in module.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    return module.eval().requires_grad_(False)
