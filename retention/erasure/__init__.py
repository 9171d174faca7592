"""Erasing a customer, through a request.

intake      open, verify, extend, reject
preview     what an approval would do, and its digest
others      customers who may be the same person
survey      the search for mentions and others, with little of it under the lock
approval    approves that very preview, with a decision on what is doubtful
verdicts    what those decisions mean for each mention
job         the steps, each of which can be repeated: redaction, shredders, outside copies, check, receipt
reinstate   lets a customer who returns start again
"""
