"""Run inside an installation: puts a word into every column and file that can hold a customer's data."""

import json

from django.core.files.base import ContentFile

from records.credentials import create_key, issue_token
from records.customers.cases import close_case
from records.customers.details import describe_customer
from records.importing.jobs import upload_file
from records.models import ImportJob, Transcript, Workspace
from records.purposes import declare_purpose
from records.reads import log_read
from records.recall.answer import Question, recall
from records.review.decisions import reject
from records.review.quarantine import Criteria, open_quarantine
from records.runs.outcomes import report_outcome
from records.tracing import in_run
from records.writing.correct import Correction, correct
from records.writing.fields import declare_field
from records.writing.sources import publish_source
from retention.access.forget_requests import ask_to_forget, decline
from retention.access.portal_links import issue_link
from retention.access.requests import open_access_request, reject_access_request
from retention.access.withholding import withhold
from retention.bulk.rules import Fix
from retention.consent import record_answer
from retention.erasure.intake import open_erasure, reject_erasure
from retention.expiry.policies import PolicyDraft, save_policy
from retention.forget import forget
from retention.holds import place_hold, release_hold
from retention.merging.merge import merge_customers
from retention.models import BulkFix
from retention.restrictions import lift_restriction, place_restriction
from tests.cast import Cast, days
from tests.erasing import describe
from tests.records.tidy.proposed import pair_of
from tests.retention.bulk.fixing import fixed


def plant(word, phone, bystander):
    """The customer `word`, and another whose rows mention them. Prints an agent's key and an operator's."""
    cast = Cast(Workspace.objects.get())
    address = f"{word}@post.example"
    describe(cast, word, emails=[f"old.{address}"], phones=[f"+1{phone[3:].replace(' ', '')}"])
    describe(cast, word, name=f"Ava {word}", aliases=[word.upper()], emails=[address], phones=[phone])
    describe_customer(word, aliases=[f"Miss {word}"], actor=cast.agent)
    describe(cast, bystander, name=bystander, emails=[f"{bystander}@post.example"], phones=[])
    declare_purpose(address, "consent", address, actor=cast.operator)
    _fill(cast, word, f"{word} {phone}", label=word)
    _fill(cast, bystander, f"{bystander} {address.upper()} {phone}", label=bystander)
    _fill(cast, bystander, bystander, label=bystander)
    _merge_a_guest(cast, word), _merge_a_guest(cast, bystander)
    _upload(cast, word), _upload(cast, bystander)
    cast.write(None, authority="system", text=f"Escalations go to Ava {word}")
    declare_field(address, {"const": address}, "low", description=address, owner=address, actor=cast.operator)
    save_policy(PolicyDraft(name=address, purpose=address, key=address, max_age_days=9), actor=cast.operator)
    create_key(address, "source", purposes=[address], systems=[address], actor=cast.system)
    for version in (address, f"{address} 2"):
        publish_source("crm", "terms", version, actor=cast.source)
    fixed(cast, Fix("correct", "absent", "missing"))
    BulkFix.objects.update(find=address, replace=address, reason=address)  # as while it runs
    Workspace.objects.update(name=f"Run by {address}", screened_terms=[f"ask {address}"])
    print(json.dumps([cast.secrets[each.id] for each in (cast.agent, cast.operator)]))


def _fill(cast, customer, words, label):
    operator, scope = cast.operator, {"case": f"case {words}", "purpose": label}
    source = {"source_system": label, "source_ref": words, "source_version": words, "source_excerpt": words}

    def write(what, **parts):
        content = {"text": f"{what} {words}", "value": {words: [what]}, "metadata": {"about": words}}
        return cast.write(customer, **(content | source | scope | parts))

    active = write("active", key=f"first {words}")
    write("said twice"), write("said twice", source_ref=f"again {words}", source_excerpt=f"again {words}")
    write("superseded", key=f"second {words}"), write("changed", key=f"second {words}")
    write("summary", category="summary", derived_from=(active.id,))
    write("expired", valid_from=days(-2), valid_until=days(-1)), write("candidate", category="fact")
    reject(write("rejected", category="fact").id, words, actor=operator)
    correct(write("wrong").id, Correction(text=f"right {words}", reason=words), actor=operator)
    forget(write("hidden").id, actor=cast.agent), forget(write("forgotten").id, actor=operator)
    pair_of(cast, active, write("later"))
    write("poisoned", source_ref=f"bad {words}")
    open_quarantine(Criteria(source_system=label, source_ref=f"bad {words}"), words, actor=operator)

    recall(Question(customer=customer, query=words, **scope), actor=cast.agent)
    talking = in_run(cast.agent, customer, f"chat {words}")
    recall(Question(customer=customer, **scope), actor=talking)
    report_outcome(customer, f"chat {words}", "failure", wrong=[active.id], actor=cast.agent)
    issue_token(customer, **scope, actor=in_run(cast.agent, customer, f"chat {words}"))
    close_case(customer, f"closed {words}", actor=cast.agent)
    owner = cast.customer(customer)
    _transcript(cast, customer, words, source_system=label, **scope)
    for given in (True, False):
        record_answer(customer, cast.workspace.purposes.get().name, given, words, actor=operator)
    lift_restriction(place_restriction(customer, words, actor=operator).id, actor=operator)
    log_read("record", {active.id: owner.id}, actor=operator)
    issue_link(owner.id, actor=operator)
    release_hold(place_hold(words, customer=customer, actor=operator).id, actor=operator)
    reject_erasure(open_erasure([customer], "gdpr", reference=words, actor=operator).id, words, actor=operator)
    access = open_access_request(customer, "gdpr", reference=words, actor=operator)
    reject_access_request(access.id, words, actor=operator)
    withhold(access.id, active.id, words, actor=operator)
    ask_to_forget(active.id, "gdpr", actor=operator), decline(active.id, words, actor=operator)


def _transcript(cast, customer, words, **parts):
    Transcript.objects.create(
        workspace=cast.workspace,
        customer=cast.customer(customer),
        messages=[{"role": "user", "content": words}],
        source_ref=words,
        next_attempt_at=days(1),
        **parts,
    )


def _merge_a_guest(cast, account):
    """What moves to the account keeps the guest's id."""
    guest = f"guest-{account}"
    cast.write(guest, text=f"As a guest {account}", run=f"chat as a guest {account}")
    close_case(guest, f"as a guest {account}", actor=cast.agent)
    _transcript(cast, guest, account, source_system="chat")
    merge_customers(guest, account, actor=cast.agent)


def _upload(cast, word):
    job = upload_file(ContentFile(f"customer,text\n{word},{word}\n".encode(), f"{word}.csv"), actor=cast.operator)
    ImportJob.objects.filter(id=job.id).update(options={"customer": word}, findings={"sample": word}, error=word)
    job.refused_rows.create(row=2, cause=word, cells={"customer": word})
