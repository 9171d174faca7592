"""Runs the product inside the benchmark's own process."""

import gc
import os

import django

from memory_admin.cli import GARBAGE_THRESHOLD
from tests.benchmarks.speed import corpus


def set_up(installation):
    """With the installation's production settings. Import the product's modules afterwards."""
    os.environ.clear()
    os.environ |= installation.env | {"DJANGO_SETTINGS_MODULE": "memory_admin.settings"}
    gc.set_threshold(GARBAGE_THRESHOLD)
    django.setup()
    from django.conf import settings

    from records.recall.vectors.endpoint import EndpointEmbedder

    # An endpoint's embedder that never calls out, so that a real server accepts the stored vectors as its model's.
    settings.EMBEDDINGS = EndpointEmbedder("", corpus.MODEL)
    settings.EMBEDDINGS.compute = lambda texts, _: [corpus.embed(text) for text in texts]
