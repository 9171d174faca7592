"""An installation as in production, each part of which can be killed and started again."""

from contextlib import contextmanager

from tests.installation import Installation, wait_for
from tests.services import own_services

PARTS = ("postgres", "redis", "web", "worker", "beat")


class Site:
    def __init__(self, installation, postgres, redis):
        self.installation = installation
        self.services = {"postgres": postgres, "redis": redis}
        self.processes = {}
        self.agent, self.operator = (installation.client(installation.key(role)) for role in ("agent", "operator"))

    def start(self, part):
        """Returns once it is at work. A process that finds no database at its start ends, by design."""
        if part in self.services:
            self.services[part].start()
        elif part == "web":
            self.processes[part] = self.installation.serve()
        else:
            log, sign = self.installation.log, {"worker": "The worker is taking jobs", "beat": "Beat is running"}[part]
            log.touch()
            before = log.read_text().count(sign)
            process = self.processes[part] = self.installation.start(part)
            wait_for(lambda: process.poll() is not None or log.read_text().count(sign) > before, part)
            assert process.poll() is None, log.read_text()[-3000:]

    def kill(self, part):
        if part in self.services:
            self.services[part].kill()
        else:
            self.installation.kill(self.processes.pop(part))

    def dead(self):
        """The processes that ended without being killed."""
        return [part for part, process in self.processes.items() if process.poll() is not None]


@contextmanager
def running_site(folder, **settings):
    with own_services() as (postgres, redis):
        installation = Installation(folder, DATABASE_URL=postgres.url, REDIS_URL=redis.url, **settings).init()
        try:
            site = Site(installation, postgres, redis)
            for part in ("web", "worker", "beat"):
                site.start(part)
            yield site
        finally:
            installation.stop()
