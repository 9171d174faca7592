"""Correcting, forgetting or quarantining many records: a preview, and then a job."""
