"""Heuristics over what is written. Every repeat and every look around is bounded, so the time is linear in the text."""

from records.writing.screening.kinds import guess_kinds
from records.writing.screening.secrets import find_secret
from records.writing.screening.suspicion import suspicions
from records.writing.screening.text import as_sentences

__all__ = ["as_sentences", "find_secret", "guess_kinds", "suspicions"]
