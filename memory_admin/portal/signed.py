"""A signed receipt's English, in another language. A receipt never changes, so a wording stays here for good."""

import re

from django.utils.translation import gettext, gettext_noop

# Looked up whole.
LABELS = (
    *(gettext_noop("GDPR"), gettext_noop("Saudi PDPL"), gettext_noop("A number of days")),
    *(gettext_noop("Records"), gettext_noop("Search index"), gettext_noop("Excerpts")),
    *(gettext_noop("Reviewers' notes"), gettext_noop("Transcripts"), gettext_noop("Access log")),
    *(gettext_noop("Stored replies"), gettext_noop("Tokens"), gettext_noop("Links to their page")),
    *(gettext_noop("Closed cases"), gettext_noop("Marks of forgotten content"), gettext_noop("Unsent webhooks")),
    *(gettext_noop("Import files"), gettext_noop("Reasons for past holds"), gettext_noop("Access requests")),
    *(gettext_noop("Reasons for rejected requests"), gettext_noop("Pairs to tidy"), gettext_noop("Customer")),
    *(gettext_noop("Consents and objections"), gettext_noop("Restrictions"), gettext_noop("Mentions elsewhere")),
    *(gettext_noop("Others' records about them"), gettext_noop("Requests to forget"), gettext_noop("Withheld records")),
    *(gettext_noop("Read log"), gettext_noop("Runs")),
)

# Found within a line. `%(part)s` stands for a number, a date or names.
SENTENCES = (
    gettext_noop(
        "A legal hold keeps part of the data, out of recall, with the identifiers that are needed to finish. "
        "It is erased when the hold is released, and a final receipt replaces this one. "
        "Tokens, links, stored replies and import files still expire at their usual time."
    ),
    gettext_noop("An id in this request had been erased by an earlier request."),
    gettext_noop("An id in this request matched no customer here when the request was verified."),
    gettext_noop("A restore lost an id in this request, so outside copies were not searched for it."),
    gettext_noop(
        "Customers who share an address, a number or an alias with this person stay if an operator decides that "
        "they are someone else."
    ),
    gettext_noop(
        "Doubtful mentions elsewhere, such as a name that others may share, stay unless an operator ticks them."
    ),
    gettext_noop("Left as they were: %(part)s."),
    gettext_noop("These outside copies were not erased: %(part)s."),
    gettext_noop("No outside copy was declared, so no other system was erased or checked."),
    gettext_noop("Earlier backups hold the data, and their lifetime has not been stated."),
    gettext_noop("Earlier backups hold the data until %(part)s, by their stated lifetime."),
    gettext_noop("If one is restored, the erasure is applied again before anything is served."),
    gettext_noop("The address for notices to the requester stays until the last notice is sent."),
    gettext_noop(
        "Keyed fingerprints of the identifiers stay, to refuse later writes and to find this receipt. "
        "The audit log and the ledger keep internal ids, codes and counts."
    ),
    gettext_noop(
        "No query returns the deleted rows, but their bytes stay in PostgreSQL's data files until the "
        "space is reused or `memory-admin compact` is run."
    ),
    gettext_noop(
        "PostgreSQL's write-ahead log, and any archive or replica made from it, holds the deleted rows "
        "until those files are recycled."
    ),
    gettext_noop("%(part)s found and deleted; a second count found none."),
    gettext_noop("The receiver acknowledged the erasure; nothing was counted."),
    gettext_noop("A person confirmed the erasure, which a count could not verify."),
    gettext_noop("A person confirmed the erasure; nothing was counted."),
    gettext_noop("PostgreSQL keeps deleted rows in its data files and its log until that space is reused."),
    gettext_noop("SQLite may keep fragments of deleted rows in its files until its owner runs VACUUM."),
    gettext_noop("Qdrant keeps deleted points in its segments until it optimises them, and in earlier snapshots."),
    gettext_noop("Redis keeps deleted keys in its snapshot and append-only files until it rewrites them."),
    gettext_noop("LangGraph's checkpoints of conversations are not part of its store."),
    gettext_noop(
        "mem0's history still has the text of memories that mem0 itself deleted earlier (%(part)s in all). "
        "It does not record whose they were, so some may be this customer's."
    ),
)


def translate_signed(line: str) -> str:
    """What is not known here, such as a third party's connector's words, stays as it was signed."""
    for sentence in SENTENCES:
        if found := re.search(re.escape(sentence).replace(re.escape("%(part)s"), "(?P<part>.+?)"), line):
            line = line.replace(found[0], gettext(sentence) % found.groupdict())
    return line
