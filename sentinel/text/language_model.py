"""py3langid's model of some hundred languages, for texts whose script does not give them away."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

from platformdirs import user_cache_path

# A few words fit many languages, so those that fill most of the web get a head start.
HEAD_STARTS = {
    **dict.fromkeys(["da", "de", "en", "es", "fi", "fr", "it", "nl", "no", "pt", "ru", "sv"], 12),
    **dict.fromkeys(["ar", "cs", "el", "fa", "he", "hi", "hu", "id", "pl", "ro", "tr", "vi"], 6),
    "uk": 9,
}


def classify(text: str) -> str:
    language: str = _model().classify(text)[0]
    return language


@cache
def _model() -> Any:
    from py3langid.langid import LanguageIdentifier

    weights, priors, languages, moves, rows, outputs = _arrays()
    # Dialects have three-letter codes, and would take texts from their standard language.
    priors += [HEAD_STARTS.get(code, 0) if len(code) == 2 else -math.inf for code in languages]
    return LanguageIdentifier(
        weights, priors, languages.tolist(), moves.data, outputs.tolist(), tk_row=rows.tolist()
    )


def _arrays() -> list[Any]:
    """Unpacking the model takes half a second, so an unpacked copy is kept where possible."""
    import numpy as np
    from py3langid import __version__, langid, modelio

    copy = user_cache_path("sentinel") / f"py3langid-{__version__}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(copy) as unpacked:
        return list(unpacked.values())
    arrays = list(map(np.asarray, modelio.load_model(langid.MODEL_DIR / langid.MODEL_FILE)))
    with suppress(OSError):
        copy.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=copy.parent) as folder:
            np.savez(Path(folder, copy.name), *arrays)
            Path(folder, copy.name).replace(copy)
    return arrays
