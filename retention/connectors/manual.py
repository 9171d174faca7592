from retention.connectors.base import Connector, Subject, Text


class ManualTask(Connector):
    """A store that only a person can reach. The request waits until they tick it off."""

    kind = "manual"
    title = "Manual task"
    is_manual = True

    instructions: Text

    def probe(self) -> None:
        pass

    def count(self, subject: Subject) -> None:
        return None
