"""The weights of extraction's decisions, from `data/extract/weights.toml`."""

from collections.abc import Mapping
from importlib.resources import files

import msgspec

type Features = Mapping[str, float]


class Decision(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    base: float = 0
    add: dict[str, float] = {}
    multiply: dict[str, float] = {}
    subtract: dict[str, float] = {}
    limits: dict[str, float] = {}

    def score(self, features: Features) -> float:
        """Raises `KeyError` for a feature that has no weight."""
        total, factor, penalty = self.base, 1.0, 0.0
        for name, value in features.items():
            if name in self.add:
                total += self.add[name] * value
            elif name in self.subtract:
                penalty += self.subtract[name] * value
            else:
                factor *= self.multiply[name] ** value
        return total * factor - penalty


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    prose: Decision
    body: Decision
    bylines: Decision
    post: Decision
    repeated_posts: Decision
    lone_post: Decision
    author: Decision
    date: Decision
    selector: Decision


WEIGHTS = msgspec.toml.decode(
    (files("sentinel.data") / "extract" / "weights.toml").read_bytes(), type=Weights
)
