from toprope.facts.subject import FrozenFacts
from toprope.harness.records import Harness, Record
from toprope.runtime.engine import Engine


def test_effects_of_one_sort_are_still_told_apart_by_their_other_facts():
    late = Record(id="late", when={"effect": "delete", "today": {"after": "2027-01-01"}}, action="ask", reason="No.")
    big = Record(id="big", when={"not": {"trait": "own"}, "amount": {"above": 5}}, action="ask", reason="No.")
    engine = Engine(Harness(rules=(late, big)))

    def matched(today, amount, *traits):
        facts = {"effect": "delete", "realm": "file", "trait": traits, "amount": amount, "context.today": (today,)}
        return [match.record.id for match in engine.match("call", [FrozenFacts(facts)])]

    assert matched("2026-06-01", 1) == []
    assert matched("2027-06-01", 9) == ["late", "big"]
    assert matched("2027-06-01", 9, "own") == ["late"]
