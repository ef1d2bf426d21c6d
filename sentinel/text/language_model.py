"""py3langid's model of some hundred languages, for texts whose script does not give them away."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from platformdirs import user_cache_path

# A few words fit many languages, so those that fill most of the web get a head start.
HEAD_STARTS = {
    **dict.fromkeys(["da", "de", "en", "es", "fi", "fr", "it", "nl", "no", "pt", "ru", "sv"], 12),
    **dict.fromkeys(["ar", "cs", "el", "fa", "he", "hi", "hu", "id", "pl", "ro", "tr", "vi"], 6),
    "uk": 9,
}
ARRAYS = ("weights", "priors", "languages", "moves", "rows", "outputs")


def classify(text: str) -> str:
    language: str = _model().classify(text)[0]
    return language


@cache
def _model() -> Any:
    from py3langid.langid import LanguageIdentifier

    weights, priors, languages, moves, rows, outputs = _arrays()
    # Dialects have three-letter codes, and would take texts from their standard language.
    priors = priors + [HEAD_STARTS.get(c, 0) if len(c) == 2 else -math.inf for c in languages]
    return LanguageIdentifier(
        weights, priors, languages.tolist(), moves.data, outputs.data, tk_row=rows.data
    )


def _arrays() -> list[Any]:
    """Unpacking the model takes half a second, so an unpacked copy is kept where possible."""
    import numpy as np
    from py3langid import __version__, langid, modelio

    folder = user_cache_path("sentinel") / f"py3langid-{__version__}"
    copies = [folder / f"{name}.npy" for name in ARRAYS]
    with suppress(OSError, ValueError, EOFError):
        return [np.asarray(np.load(copy, mmap_mode="r")) for copy in copies]
    arrays = list(map(np.asarray, modelio.load_model(langid.MODEL_DIR / langid.MODEL_FILE)))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as unfinished:
            for copy, array in zip(copies, arrays, strict=True):
                np.save(Path(unfinished, copy.name), array)
                Path(unfinished, copy.name).replace(copy)
    return arrays
