"""Vectors from a model on this machine."""

import os
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from django.conf import settings

from records.recall.vectors.embedders import Embedder, EmbeddingFailed, StillLoading

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class LocalEmbedder(Embedder):
    """Loads in a thread of its own, so that no recall waits for a download."""

    def __init__(self, model: str) -> None:
        super().__init__(model or DEFAULT_MODEL)
        self.loading: Future[Any] | None = None
        self.starting = threading.Lock()

    def compute(self, texts: list[str], timeout: float) -> list[Any]:
        with self.starting:
            if not self.loading:
                self.loading = Future()
                threading.Thread(target=self._load_into, args=[self.loading], daemon=True).start()
            loading = self.loading
        try:
            model = loading.result(timeout)
        except TimeoutError:
            raise StillLoading("The embedding model is still loading.") from None
        except EmbeddingFailed:
            self.loading = None
            raise
        return list(model.embed(texts, batch_size=16))

    def _load_into(self, loading: Future[Any]) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            loading.set_result(self.load(os.environ.get("FASTEMBED_CACHE_PATH") or str(settings.HOME / "models")))
        except ImportError:
            loading.set_exception(EmbeddingFailed("Local embeddings need the `semantic` extra, which is missing."))
        except Exception as error:
            loading.set_exception(EmbeddingFailed(f"The embedding model did not load ({type(error).__name__})."))

    def load(self, cache_dir: str) -> Any:
        return _load_onnx(self.model, cache_dir)


class MultilingualEmbedder(LocalEmbedder):
    def __init__(self) -> None:
        super().__init__(MULTILINGUAL_MODEL)

    def load(self, cache_dir: str) -> Any:
        from records.recall.vectors.bert import Bert

        return Bert(self.model, cache_dir)


def _load_onnx(model: str, cache_dir: str) -> Any:
    """One of fastembed's own models; or a repository or a folder with `onnx/model.onnx`, which is mean-pooled."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if model.lower() not in {known["model"].lower() for known in TextEmbedding.list_supported_models()}:
        # fastembed only reports `dim`; the vectors' real length is the model's.
        TextEmbedding.add_custom_model(model, PoolingType.MEAN, True, ModelSource(hf=model), dim=0)
    return TextEmbedding(
        model,
        cache_dir=cache_dir,
        specific_model_path=model if Path(model).is_absolute() else None,
        threads=1,  # web processes and workers bring their own parallelism
    )
