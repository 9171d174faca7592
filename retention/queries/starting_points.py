"""Policies to start from. Picking one only fills in the form."""

from typing import Any

STARTING_POINTS: dict[str, dict[str, Any]] = {
    "model-notes": {
        "name": "Unverified model notes: 90 days",
        "category": "observation",
        "authority": "model",
        "verified": False,
        "max_age_days": 90,
    },
    "task-state": {
        "name": "Task state: 30 days idle, 7 once ended",
        "category": "task_state",
        "idle_days": 30,
        "keep_after_end_days": 7,
    },
    "ended-instructions": {"name": "Ended instructions: 30 days", "category": "instruction", "keep_after_end_days": 30},
    "idle-observations": {"name": "Unused observations: 180 days", "category": "observation", "idle_days": 180},
    "old-facts": {"name": "Facts: ask after two years", "category": "fact", "max_age_days": 730, "action": "review"},
    "everything": {"name": "Everything: three years at most", "max_age_days": 1095},
}
