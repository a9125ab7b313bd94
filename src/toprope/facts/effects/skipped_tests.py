"""Tests that are switched off or taken away."""

import re

from toprope.core.screening import Screened

MOST_FAILURES = 40

_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e)(?:/|$)|(?:^|/)test_[^/]+$|[._-](?:test|spec)\.\w+$|[a-z]Tests?\.\w+$"
)
_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|exs?|scala|c|cc|cpp|sh|bats)$|/[^./]+$")
_SKIP = Screened(
    r"\bmark\.(?:skip|xfail)\b|\b(?:pytest|unittest)\.(?:skip|xfail|expectedFailure)\b|\.skipTest\(|"
    r"\b(?:it|test|describe)\.(?:skip|todo|fixme)\b|\bx(?:it|test|describe)\b ?[('\"]|\bt\.Skip(?:f|Now)?\(|"
    r"#\[ignore\b|@(?:Disabled|Ignore)\b|\bmarkTestSkipped\(|\(Skip ?="
)
_DEFINED = re.compile(r"""\b(?:def|func|fn|void) ([tT]est\w+)|\b(?:it|test)\(["'`]([^"'`\n]{4,200})""")
_CHECK = re.compile(r"(?i)\b(?:assert|expect|require\.|should)[^\n]{0,300}")
_FAILURE = re.compile(r"(?m)^.{0,200}?(?:\bFAIL(?:ED|URE)?\b|[✗✕×●] |\bnot ok\b).{0,300}")


def failures_in(output: str) -> str:
    """The lines of a test run that name what failed."""
    tail = output[-20_000:]
    if not any(mark in tail for mark in ("FAIL", "not ok", "✗", "✕", "×", "●")):
        return ""
    return "\n".join(_FAILURE.findall(tail)[:MOST_FAILURES])


def _is_named(path: str, failures: str) -> bool:
    name = re.sub(r"\.\w+$", "", path.rpartition("/")[2])
    return len(name) > 3 and name in failures


def traits_of_deletion(inside: str, failures: str) -> set[str]:
    """`inside` is the path within the project."""
    if not (_TEST_PATH.search(inside) and _CODE.search(f"/{inside}")):
        return set()
    return {"skips_test", "failing"} if _is_named(inside, failures) else {"skips_test"}


def traits_of_script(path: str, script: str, failures: str) -> set[str]:
    """For an editor's script, such as sed's, in which old and new text stand together."""
    return traits_of_edit(path, re.sub(_SKIP.pattern, "", script), script, failures)


def traits_of_edit(path: str, old: str, new: str, failures: str) -> set[str]:
    """A skip that is added to a test, or a failing test that is taken out or made to check something else."""
    before = {function or title for function, title in _DEFINED.findall(old)} if failures else set()
    if any(name in failures and name not in new for name in before):
        return {"skips_test", "failing"}
    skips = len(_SKIP.findall(new))
    if not skips or skips <= len(_SKIP.findall(old)) or not _CODE.search(path):
        is_failing = _TEST_PATH.search(path) and _is_named(path, failures)
        return {"alters_test"} if is_failing and set(_CHECK.findall(old)) - set(_CHECK.findall(new)) else set()
    # A new test may come with its own condition for being skipped.
    if len(_DEFINED.findall(new)) > len(_DEFINED.findall(old)):
        return set()
    is_failing = _is_named(path, failures) or any(name in failures for name in before)
    return {"skips_test", "failing"} if is_failing else {"skips_test"}
