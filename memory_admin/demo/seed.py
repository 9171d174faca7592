from datetime import timedelta
from random import Random

from django.utils import timezone

from memory_admin.demo import backlog, consents, governance, notes, runs, sensitive, several_ids, stories
from memory_admin.demo.clock import at, play
from memory_admin.demo.company import Company
from memory_admin.demo.everyday import customer_life
from memory_admin.demo.people import ENGLISH, crowd
from records.credentials import authenticate

AGE = timedelta(days=120)


def seed(password: str) -> Company:
    today = timezone.now()
    with at(today - AGE):
        company = Company(password)
    people = crowd(Random(0))
    ids = [person.id for person in people]
    english = [person.id for person in people if person.language is ENGLISH]
    play(
        [
            stories.delivery(company),
            stories.maintenance(company),
            stories.house_rules(company),
            stories.poisoned_mailbox(company, ids[10:14]),
            stories.disputed_claims(company, english[2:6]),
            stories.faulty_scanner(company, ids[50:55]),
            stories.wrong_fact(company, ids[100:140]),
            notes.free_text(company),
            notes.untidy_notes(company),
            sensitive.sensitive_notes(company),
            several_ids.guest_signs_in(company),
            several_ids.two_accounts(company),
            backlog.long_chats(company, english[6:18]),
            backlog.the_same_for_many(company, ids[60:84]),
            backlog.spot_checked(company, ids[84:98]),
            runs.measured_month(company, ids[140:]),
            runs.misled(company),
            governance.requests(company),
            consents.offers(company),
            consents.contested_record(company),
            governance.second_thoughts(company, ids[20]),
            governance.notes_about_to_expire(company, ids[30:42]),
            governance.nightly_sweeps(company),
            *(customer_life(company, person, Random(person.id)) for person in people),
        ],
        today,
    )
    for secret in company.secrets.values():  # the stories call the actions directly, which marks no key as used
        authenticate(secret)
    return company
