from retention.models.erasure import ErasureRequest
from retention.models.hold import Hold
from retention.models.ledger import AppliedEntry
from retention.models.policy import Policy
from retention.models.sweep import SweepRun

__all__ = ["AppliedEntry", "ErasureRequest", "Hold", "Policy", "SweepRun"]
