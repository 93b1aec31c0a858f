"""The whole model: source ids and target ids in, a score for every possible next token out."""

import torch
from torch import Tensor, nn

from .block import DecoderLayer, EncoderLayer
from .cache import KeyValueCache
from .config import Config
from .masks import causal_mask, padding_mask
from .positions import ScaledEmbedding, SinusoidalPositions


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.embedding = ScaledEmbedding(config.vocabulary_size, config.width)
        self.positions = SinusoidalPositions(config.width)
        self.dropout = nn.Dropout(config.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """Row t scores the token that follows target[t]: (batch, token, vocabulary)."""
        return self.predict(self.decode(target, self.encode(source), source))

    def embed(self, ids: Tensor, first: int = 0) -> Tensor:
        """What each token is, plus where it stands, from position `first` on."""
        positions = torch.arange(first, ids.size(1), device=ids.device)
        return self.dropout(self.embedding(ids[:, first:]) + self.positions(positions))

    def encode(self, source: Tensor) -> Tensor:
        visible = padding_mask(source, self.config.pad_id)
        x = self.embed(source)  # (batch, token, width)
        for layer in self.encoder:
            x = layer(x, visible)
        return x

    def decode(self, target: Tensor, memory: Tensor, source: Tensor, cache: KeyValueCache | None = None) -> Tensor:
        """With a filled cache, all but the last token are known, and only its row is computed."""
        length = target.size(1)
        first = length - 1 if cache else 0
        visible = causal_mask(length, target.device)[first:] & padding_mask(target, self.config.pad_id)
        memory_visible = padding_mask(source, self.config.pad_id)
        x = self.embed(target, first)  # (batch, token, width)
        for layer in self.decoder:
            x = layer(x, visible, memory, memory_visible, cache)
        return x

    def predict(self, x: Tensor) -> Tensor:
        """Tied embeddings: a token scores high where x points along that token's own row."""
        return nn.functional.linear(x, self.embedding.weight)  # (batch, token, vocabulary)
