"""Policies to start from. Picking one only fills in the form."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class StartingPoint:
    name: str
    good_for: str
    settings: dict[str, Any]

    @property
    def terms(self) -> dict[str, Any]:
        return {"name": self.name} | self.settings


STARTING_POINTS = {
    "model-notes": StartingPoint(
        "Unverified model notes: 90 days",
        "What a model noted and no reviewer checked.",
        {"category": "observation", "authority": "model", "verified": False, "max_age_days": 90},
    ),
    "task-state": StartingPoint(
        "Task state: 30 days idle, 7 once ended",
        "Clears abandoned tasks and their old versions.",
        {"category": "task_state", "idle_days": 30, "keep_after_end_days": 7},
    ),
    "ended-instructions": StartingPoint(
        "Ended instructions: 30 days",
        "One-off requests, a month after they stop applying.",
        {"category": "instruction", "keep_after_end_days": 30},
    ),
    "idle-observations": StartingPoint(
        "Unused observations: 180 days",
        "Keeps only what agents still recall.",
        {"category": "observation", "idle_days": 180},
    ),
    "old-facts": StartingPoint(
        "Facts: ask after two years",
        "An operator decides whether each is still needed.",
        {"category": "fact", "max_age_days": 730, "action": "review"},
    ),
    "everything": StartingPoint(
        "Everything else: three years at most",
        "A maximum age for records that no other policy gives one.",
        {"max_age_days": 1095},
    ),
}
