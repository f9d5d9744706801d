import doctest

import pytest
from conftest import DATA

ROOT = DATA.parent


def test_the_manuals_session_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / "docs/python.md").read_text().replace("```", "")
    session = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session)
    assert attempted > 0 and failed == 0


@pytest.mark.parametrize("example", sorted((ROOT / "apps/examples").glob("*.c*")), ids=lambda path: path.name)
def test_the_manual_shows_the_examples_that_are_built(example):
    assert example.read_text() in (ROOT / "docs/library.md").read_text()
