"""Texts as vectors that lie close together when they mean the same, in any language."""

import os
import unicodedata
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any

# Both libraries report their use unless they are told not to before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import msgspec
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer

from sentinel.analysis.encoder.graph import Shape, Tensor, build_graph
from sentinel.errors import SentinelError

FILES = "config.json", "tokenizer.json", "model.safetensors"
# Longer texts are cut: models of this kind were trained on no more.
MAX_TOKENS = 128
MAX_CHARACTERS = 2000


class Encoder:
    """A BERT model of sentence-transformers with mean pooling, by its name or from a folder."""

    def __init__(self, model: str) -> None:
        name, _, revision = model.partition("@")
        try:
            config, tokenizer, weights = (
                Path(model, file)
                if Path(model).is_dir()
                else Path(hf_hub_download(name, file, revision=revision or None))
                for file in FILES
            )
            self._shape = msgspec.json.decode(config.read_bytes(), type=Shape)
            self._tokenizer_file = tokenizer.resolve(strict=True)
            self._weights: Any = safe_open(weights, "numpy")
            mark = self._tensor("embeddings.LayerNorm.bias")
        except Exception as error:  # The libraries' errors have no common base.
            raise SentinelError(
                f"The encoder {name} cannot be loaded: {str(error).partition('\n')[0]} Set "
                f"SENTINEL_ENCODER to a folder with {', '.join(FILES)}, or to `off`."
            ) from error
        # The same for one model, wherever its files are.
        self.fingerprint = blake2b(mark.tobytes(), digest_size=6).hexdigest()
        self.size = self._shape.hidden_size

    def encode(self, text: str) -> Tensor:
        """Of length 1. Texts go singly, since in a batch each would change the others' rounding."""
        plain = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).lower()
        tokens = self._tokenizer.encode(plain.encode(errors="replace").decode()).ids
        tokens = [*tokens[:-1][: MAX_TOKENS - 1], tokens[-1]]
        # The table of words is most of the model, and stays on disk.
        words = self._weights.get_slice("embeddings.word_embeddings.weight")
        embeddings = np.stack([words[token] for token in tokens]) + self._positions[: len(tokens)]
        [states] = self._session.run(None, {"embeddings": embeddings[None]})
        vector: Tensor = states[0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    def _tensor(self, name: str) -> Tensor:
        return np.asarray(self._weights.get_tensor(name), np.float32)

    @cached_property
    def _positions(self) -> Tensor:
        positions, types = (
            self._tensor(f"embeddings.{kind}_embeddings.weight")
            for kind in ("position", "token_type")
        )
        return np.asarray(positions + types[0])

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = Tokenizer.from_file(str(self._tokenizer_file))
        tokenizer.padding = None
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        options = onnxruntime.SessionOptions()
        # One text is too little work to share out, and crawls need the other cores.
        options.intra_op_num_threads = 1
        graph = build_graph(self._shape, self._tensor)
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
