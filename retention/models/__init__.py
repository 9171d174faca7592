from retention.models.backup import Restore
from retention.models.bulk import BulkFix
from retention.models.connector import CopyErasure
from retention.models.erasure import ErasureRequest
from retention.models.hold import Hold
from retention.models.policy import Policy
from retention.models.requester import ForgetRequest
from retention.models.sweep import SweepRun

__all__ = ["BulkFix", "CopyErasure", "ErasureRequest", "ForgetRequest", "Hold", "Policy", "Restore", "SweepRun"]
