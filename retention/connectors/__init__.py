"""Outside copies: the other stores that hold customers' memories, as the deployer lists them in connectors.toml."""

from retention.connectors.base import Connector, ConnectorError, Subject
from retention.connectors.config import connectors_of

__all__ = ["Connector", "ConnectorError", "Subject", "connectors_of"]
