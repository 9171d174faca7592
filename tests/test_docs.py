"""Every relative link, anchor and source path that the docs name exists."""

import re
from urllib.parse import urlsplit

import pytest

from tests.installation import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "client/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FOLDERS = (".ci", "client", "docs", "memory_admin", "records", "retention", "static", "templates", "tests")
PYTHON_FILES = [*ROOT.glob("*.py"), *(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def is_missing_source(name):
    """A Python file may be named by the end of its path. A part in capitals stands for any name."""
    pattern = re.sub(r"\b[A-Z]+(?=/|\.py$)", "*", name).rstrip("/")
    if name.endswith(".py"):
        return not any(path.match(pattern) for path in PYTHON_FILES)
    return "/" in name and name.split("/")[0] in FOLDERS and not any(ROOT.glob(pattern))


@each_page
def test_each_relative_link_leads_to_a_file_and_a_heading(page):
    links = [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if not urlsplit(link).scheme]
    assert [link for link in links if not leads_somewhere(page, link)] == []


@each_page
def test_each_source_path_exists(page):
    names = re.findall(r"`([\w.][\w./*-]*)(?:::\w+)?`", prose(page))
    assert [name for name in names if is_missing_source(name)] == []


@each_page
def test_each_module_that_a_command_runs_exists(page):
    paths = [module.replace(".", "/") for module in re.findall(r"python -m (tests[\w.]*\w)", page.read_text())]
    assert [path for path in paths if not (ROOT / f"{path}.py").exists() and not (ROOT / path).is_dir()] == []
