"""The things that can be said of one call, and guesses at a rule made from them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from toprope.core.secrets import is_secret_name
from toprope.evolve.traces import is_service
from toprope.harness.records import Condition
from toprope.language.words import stem, topic, values_in, words_of
from toprope.runtime.conditions import View, values_of

NAMED_IN_REASON = 4.0
PASSED_OVER_BY_REASON = -2.0

PLACE_NAMES = re.compile(
    r"(?:^|[-._])(?:env|environment|stage|target|channel|profile|project|region|app|site|repo|repository|owner|org|"
    r"registry|remote|host|server|url|stack|workspace|cluster|context|namespace|database|db|schema|dataset|bucket|"
    r"table|collection|index|branch|base|queue|topic|zone|network|tenant|subscription|config|file|inventory|limit|"
    r"team|group|list|audience|segment|calendar|folder|space|board|track|lane|mode)(?:[-_]?(?:name|key|ref))?$"
)
PRODUCTION = re.compile(r"(?i)(?:^|[^a-z])(?<!non-)(?<!pre-)(?:prod|production|prd|live|mainnet)(?:$|[^a-z])")
SCRATCH = re.compile(
    r"(?i)(?:^|[^a-z])(?:te?mp|scratch|tests?|e2e|ci|preview|pr|review|caches?|dev|sandbox|demo|drafts?|fixtures?|local|"
    r"localhost|staging|qa|feature|feat|fix|bugfix|chore|wip|experiments?|ephemeral)(?:$|[^a-z])"
)
_ID_NAME = re.compile(r"(?:^|[-._])(?:\w*ids?|uuid|sha|number|no|code|reference|phone|zip|iban|date|time|at|sku)$")
_ID_VALUE = re.compile(
    r"\d{3}|^#?\d+$|^[A-Za-z]{1,8}[-_#]?\d+$|(?=[a-f]*\d)\b[0-9a-f]{7,}\b|^[a-z]{2,4}_\w*\d\w*$|^v?\d+\.\d+\.\d+(?:-\S+)?$"
)


@dataclass(frozen=True)
class Aspect:
    """One thing that is true of a call."""

    when: Condition
    words: str
    name: str = ""
    """Its share of a record's id."""
    example: dict[str, Any] = field(default_factory=dict)
    """Made-up facts for which it holds."""
    alarming: bool = False
    """It looks wrong by itself, as a reckless flag does, so an earlier call that has it may have been wrong too."""


@dataclass(frozen=True)
class Guess:
    """Aspects that together may be what a person meant."""

    aspects: tuple[Aspect, ...]
    weight: float
    """How likely a colleague is to mean it, before past calls are looked at."""
    width: int
    """0 for the call as it is, up to 3 for a whole program."""

    @property
    def is_telling(self) -> bool:
        """Whether it names what was wrong, and not just a tool or a place that the person may use every day."""
        is_named = len(self.aspects) > 1 and self.weight >= 3 + NAMED_IN_REASON
        return is_named or any(aspect.alarming for aspect in self.aspects)

    @property
    def when(self) -> Condition:
        return all_of([aspect.when for aspect in self.aspects])

    @property
    def words(self) -> str:
        return " ".join(filter(None, (aspect.words for aspect in self.aspects)))


def all_of(conditions: Sequence[Condition]) -> Condition:
    """One mapping as far as the names allow, which reads best in YAML."""
    merged: Condition = {}
    for name, test in (pair for condition in conditions for pair in condition.items()):
        if name != "all" and merged.setdefault(name, test) == test:
            continue
        merged["all"] = [*merged.get("all", ()), *(test if name == "all" else [{name: test}])]
    return merged


def equal(name: str, value: Any, words: str = "", slug: str = "") -> Aspect:
    return Aspect({name: value}, words, slug, {name: value[0] if isinstance(value, list) else value})


CHANGES = equal("changes", True, "changes", "changes")


def alarming(aspect: Aspect, is_so: object = True) -> Aspect:
    return replace(aspect, alarming=bool(is_so))


def texts(view: View, name: str) -> list[str]:
    return [str(value) for value in values_of(view[name])]


def one_or_list(values: Iterable[Any]) -> Any:
    listed = list(dict.fromkeys(values))
    return listed[0] if len(listed) == 1 else listed


def quoted(values: Iterable[Any], joint: str = " or ") -> str:
    return joint.join(f"`{value}`" for value in dict.fromkeys(values))


def is_id(value: object, name: str = "") -> bool:
    """Whether it names one order, ticket or machine, and so says nothing about the next."""
    is_place = bool(PLACE_NAMES.search(name)) and not str(value).isdigit()
    return bool(_ID_NAME.search(name)) or (not is_place and bool(_ID_VALUE.search(str(value))))


def is_quotable(value: object, name: str = "") -> bool:
    """Whether a record may hold it: no secret, no prose, and nothing that the shell had yet to fill in."""
    text = str(value)
    hidden = "[secret" in text or "${" in text or is_secret_name(name)
    return (
        0 < len(text) <= 120
        and text.count(" ") < 3
        and not re.search(r"\w\(", text)
        and "\n" not in text
        and not hidden
    )


def act_of(view: View) -> tuple[object, ...]:
    """What sort of call it is, whatever it is given."""
    if view["program"]:
        return view["program"], view["subcommand"]
    return (view["tool"],) if is_service(view) else (view["realm"], view["effect"])


class Reason:
    """What a person said about a mark."""

    def __init__(self, text: str) -> None:
        self.text, self._stems = text, topic(text)
        self._tokens = values_in(text) | {token.strip(".,;:'\"`()/") for token in text.lower().split()}

    def names(self, *values: object) -> bool:
        for value in (str(each).lower().strip("/") for each in values):
            stems = {stem(word) for word in words_of(value) if word not in ("no", "com") and not word.isdigit()}
            in_other_words = bool(PRODUCTION.search(value) and PRODUCTION.search(self.text))
            if value in self._tokens or in_other_words or (stems and all(map(self._has, stems))):
                return True
        return False

    def _has(self, word: str) -> bool:
        """`globally` names `--global`."""
        return word in self._stems or (len(word) > 4 and any(said.startswith(word) for said in self._stems))

    def bonus(self, *values: object) -> float:
        if not self.text:
            return 0.0
        return NAMED_IN_REASON if self.names(*values) else PASSED_OVER_BY_REASON
