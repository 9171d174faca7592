import pytest

from memory_admin_client import Client
from tests.cast import marker
from tests.client.scripted import scripted_model


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


@pytest.fixture
def agent(server):
    with Client(server.installation.url, server.agent.secret) as client:
        yield client


@pytest.fixture
def operator(server):
    with Client(server.installation.url, server.operator.secret) as client:
        yield client


@pytest.fixture
def customer():
    return f"C-{marker()}"


@pytest.fixture
def memory(agent, customer):
    return agent.for_customer(customer)


@pytest.fixture
def model():
    with scripted_model() as scripted:
        yield scripted
