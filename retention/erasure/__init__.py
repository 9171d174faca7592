"""Erasing a customer, through a request.

intake      open, verify, extend, reject
preview     what an approval would do, and its digest
approval    approves that very preview
job         the steps, each of which can be repeated: redaction, shredders, outside copies, check, receipt
reinstate   lets a customer who returns start again
"""
