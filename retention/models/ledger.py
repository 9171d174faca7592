from records.models.columns import Identified


class AppliedEntry(Identified):
    """A ledger entry whose change this database has."""
