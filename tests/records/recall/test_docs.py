"""The snippets of docs/recall.md and docs/extraction.md, against a real server with its own worker."""

import re
import shutil

import pytest

from tests.api.caller import Caller
from tests.installation import wait_for
from tests.records.recall.endpoint import lists, vectors_by_topic
from tests.snippets import run_snippets, snippets

PUPPY = {"excerpt": "we have a puppy now", "category": "observation", "text": "Has a puppy at home."}


@pytest.mark.process
@pytest.mark.skipif(not all(map(shutil.which, ("bash", "curl", "jq"))), reason="needs curl and jq")
def test_the_snippets_print_what_their_comments_say_and_the_worker_embeds(install, endpoint):
    endpoint.usual = lambda request: vectors_by_topic(request) if "input" in request else lists(PUPPY)
    installation = install(
        MEMORY_ADMIN_EMBEDDINGS=endpoint.url,
        MEMORY_ADMIN_EMBEDDINGS_MODEL="topics",
        MEMORY_ADMIN_EXTRACTION_URL=endpoint.url,
        MEMORY_ADMIN_EXTRACTION_MODEL="small",
    )
    agent = Caller(installation.key("agent"), installation.url)
    installation.serve()
    for doc, section in [("docs/recall.md", "Ask"), ("docs/extraction.md", "Hand in a conversation")]:
        promised = re.findall(r"^# (.*)$", "".join(snippets(doc, "sh", section)), re.M)
        assert run_snippets(doc, "sh", installation, section, AGENT=agent.secret).splitlines() == promised
    wait_for(lambda: [each["text"] for each in agent.recall("C-2291", query="dog", limit=1)] == [PUPPY["text"]])
