"""The whole model: token ids in, a score for every token of the vocabulary out."""

import torch
from torch import Tensor, nn

from . import parts
from .block import DecoderLayer, DecoderOnlyLayer, EncoderLayer
from .cache import KeyValueCache
from .config import Config
from .masks import causal_mask, padding_mask
from .norms import before
from .positions import ScaledEmbedding


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.embedding = ScaledEmbedding(config.vocabulary_size, config.width)
        self.positions = parts.position_codes(config)
        self.dropout = nn.Dropout(config.dropout)

        attend = parts.stack_attend(config, both_sides=True)
        self.encoder = nn.ModuleList(EncoderLayer(config, attend) for _ in range(config.encoder_layers))
        self.encoder_norm = before(config) if self.encoder else nn.Identity()

        attend = parts.stack_attend(config, both_sides=False)
        layer = DecoderLayer if self.encoder else DecoderOnlyLayer
        self.decoder = nn.ModuleList(layer(config, attend) for _ in range(config.decoder_layers))
        self.decoder_norm = before(config) if self.decoder else nn.Identity()

    def forward(self, ids: Tensor, target: Tensor | None = None) -> Tensor:
        """(batch, token, vocabulary). A decoder's row t scores the token after t; an encoder's, the token at t."""
        return self.predict(self.states(ids, target))

    def states(self, ids: Tensor, target: Tensor | None = None) -> Tensor:
        """The last layer's vectors. Only a model with both stacks takes a `target`."""
        if target is not None:
            return self.decode(target, self.encode(ids), ids)
        if self.encoder and self.decoder:
            raise TypeError("an encoder-decoder needs the target as well as the source")
        return self.encode(ids) if self.encoder else self.decode(ids)

    def embed(self, ids: Tensor, first: int = 0) -> Tensor:
        """What each token is, plus where it stands, from position `first` on."""
        x = self.embedding(ids[:, first:])  # (batch, token, width)
        if self.positions is not None:
            x = x + self.positions(torch.arange(first, ids.size(1), device=ids.device))
        return self.dropout(x)

    def encode(self, source: Tensor) -> Tensor:
        visible = padding_mask(source, self.config.pad_id)
        x = self.embed(source)
        for layer in self.encoder:
            x = layer(x, visible)
        return self.encoder_norm(x)

    def decode(
        self,
        target: Tensor,
        memory: Tensor | None = None,
        source: Tensor | None = None,
        cache: KeyValueCache | None = None,
    ) -> Tensor:
        """With a filled cache, all but the last token are known, and only its row is computed."""
        length = target.size(1)
        first = length - 1 if cache else 0
        visible = padding_mask(target, self.config.pad_id)
        if self.config.causal:
            visible = visible & causal_mask(length, target.device)[first:]
        encoded = () if source is None else (memory, padding_mask(source, self.config.pad_id))
        x = self.embed(target, first)
        for layer in self.decoder:
            x = layer(x, visible, cache, *encoded)
        return self.decoder_norm(x)

    def predict(self, x: Tensor) -> Tensor:
        """Tied embeddings: a token scores high where x points along that token's own row."""
        return nn.functional.linear(x, self.embedding.weight)  # (batch, token, vocabulary)
