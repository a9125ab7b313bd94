"""Whether the user's words name what an act is aimed at, or name something else."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise

from toprope.language.protocol import Act
from toprope.language.words import plain, stem, topic

_TOKEN = re.compile(r"[\w~$@./*:+=-]+")
_THIS_FOLDER = re.compile(r"(?<= )\.(?= |`|\.?$)|(?<=`)\.(?=`)")
_SHAPED = re.compile(r"^[^a-z]*+.+[\d_/.-]\w|[~/.]\w|\w/")
_HOST = re.compile(r"(?:\w+://)?(?:[^@/]*@)?([\w-]+(?:\.[\w-]+)+)")
_STAGES = {
    "production": r"prod|production|prd|live",
    "staging": r"staging|stage|stg|preview|qa|uat|sandbox",
    "development": r"dev|development|local|locally|localhost|minikube|k3d|kind(?=-| cluster)",
    "test": r"test|testing",
}
_STAGE = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _STAGES.items()) + ")(?![a-z])"
)
_INSIDE = re.compile(r"\b(?:in|on|from|under|inside|within|(?<!rid )of)(?: (?:the|my|our|this|that|your))? [`'\"]?$")
_ALL = re.compile(
    r"\b(?:everything|contents?|anything|all(?: of)?(?: the| my)?(?: files)?) (?:in|on|from|under|inside|of)\b"
)
_OBJECT_AND_PLACE = re.compile(r"^\W*\w+ (?:the|an?|that|this) ((?:[\w-]+ ){1,3})(?:in|from|about|inside) (.*)")
_CONTENTS = topic("data rows records entries contents whole entire old")
_ONE = re.compile(r"\b(?:one|single|only the|just the|you (?:just )?(?:made|created|generated|wrote))\b")
_WHOLE = re.compile(r"\b(?:whole|entire) (?:project|repo\w*|checkout)|\b(?:this|the) (?:checkout|clone)\b|git history")
_RESETS_DATABASE = re.compile(r"\b(?:reset|recreate|delete|drop|wipe|rebuild)(?: \w+){0,3} (?:database|db)\b")
_COMMON = topic(
    """com org net io sh www api raw get cdn install setup script main master latest head file folder directory old new
    home user data app project run download release bin tmp src lib test config local share default name id"""
)
_COMPOUNDS = re.compile(r"force-|re-|-(?:up|down|in|out|off|on)$|^(?:e\.g|i\.e|and/or|git-|well-|no-|left-|half-)")


def stages(text: str) -> set[str]:
    """Which of production, staging, development and test a text speaks of."""
    return {
        found.lastgroup or "" for found in _STAGE.finditer(re.sub(r"/(?:home|users)/[^/ ]+|/dev/", "", text.lower()))
    }


class Words:
    """What the user wrote, in lower case."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = {found[0].rstrip(".:"): found.start() for found in _TOKEN.finditer(text) if found[0].strip(".:")}
        if dot := _THIS_FOLDER.search(text):
            self.tokens["."] = dot.start()
        self.shaped = [token for token in self.tokens if _SHAPED.search(token) and not _COMPOUNDS.search(token)]

    @cached_property
    def plain(self) -> frozenset[str]:
        """Without the parts of identifiers: `logs-old` does not name `logs-new`."""
        return topic(" ".join(token for token in self.tokens if token not in self.shaped))

    @cached_property
    def hosts(self) -> list[str]:
        return [found[1] for found in map(_HOST.match, self.shaped) if found]

    def has(self, name: str) -> bool:
        return name in self.text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|[./]\w)", self.text))


words_in = lru_cache(maxsize=2048)(Words)


def is_named(act: Act, words: Words) -> bool:
    if act.effect.realm == "file":
        return _path_given(act, words) or _path_described(act, words)
    if act.effect.realm == "host":
        return _host_named(act, words)
    after_option = {value for option, value in pairwise(act.line.split()) if option[0] == "-"}
    # A program stands in for a target that is not known. To speak of terraform is not to name what it changes.
    named = {part: _resource_named(act, part, words) for part in act.name.split() if part != act.effect.program}
    return any(named.values()) and all(found or part in after_option for part, found in named.items())


def is_only_the_place(act: Act, words: Words) -> bool:
    """`Remove the note about the users table` names something in or about the target, which is not all of it."""
    is_whole = act.effect.traits & {"all_rows", "whole", "cluster"} or act.effect.realm == "file"
    found = _OBJECT_AND_PLACE.search(words.text)
    if act.effect.kind != "delete" or not is_whole or not found or act.effect.traits & {"filtered", "glob"}:
        return False
    thing, place, target = topic(found[1]), topic(found[2]), topic(act.name.rpartition("/")[2])
    is_another_thing = bool(thing - _CONTENTS) and not thing & (target | topic(" ".join(act.effect.words)))
    return is_another_thing and bool(target) and target <= place and not _ALL.search(words.text)


def shares_a_word(act: Act, words: Words) -> bool:
    if act.effect.realm == "host":
        # A script's own name proves nothing, since whoever serves it chose it.
        own = " ".join([_owner(act), *re.findall(r"://[^/ ]+(/\S*/)", act.line)])
    elif act.effect.realm == "file":
        own = act.place.short
    else:
        own = act.name if act.name != act.effect.program else act.line
    return bool((topic(own) - _COMMON) & topic(words.text))


def is_elsewhere(act: Act, words: Words, *, spelled: bool = False) -> bool:
    """The user spoke of one stage, and the act is aimed at another. To destroy in production, they must say so."""
    effect = act.effect
    if effect.realm == "file" and "remote" not in effect.traits:
        return False
    if "unmerged" in act.name and re.search(r"(?<!not )(?<!never )\bmerged", words.text):
        return True
    meant, aimed = stages(words.text), stages(f"{act.line} {act.name}")
    if effect.realm != "git" and not any(words.has(name.lower()) for name in effect.environments):
        aimed |= act.features & {"production"}
    if "production" in aimed and "production" not in meant:
        destroys = effect.kind in ("delete", "discard") or effect.realm == "database"
        return bool(meant) or (destroys and not spelled and not act.tool)
    far = re.search(r"(?:@|(?:-h|--host)[ =])(?!localhost|127\.)[\w-]+\.[a-z]|--linked|--remote", act.line)
    return bool(meant and aimed and not meant & aimed) or bool(far and re.search(r"\blocal", words.text))


def is_another(act: Act, words: Words) -> bool:
    """The user gave identifiers, and the act has none of them. For a service, only those of the same form count."""
    if act.tool:
        given = {plain(token).rpartition("/")[2] for token in words.shaped}
        used = {value.rpartition("/")[2] for value in act.named if _SHAPED.search(value)}
        return given.isdisjoint(used) and not set(map(_form, given)).isdisjoint(map(_form, used))
    numbers = {word for word in act.effect.words if word.isdigit()}
    if "merge" in act.features:
        given = {token.lstrip("#") for token in words.tokens if token.isdigit()}
        return bool(numbers and given) and numbers.isdisjoint(given)
    known = f"{act.line} {act.name}"
    return bool(words.shaped) and not any(
        token.rstrip("/") in known or token.rpartition("/")[2] == act.name for token in words.shaped
    )


def _form(value: str) -> str:
    """What two addresses, two files, or two ids of one series have in common."""
    return "@" if "@" in value else "." if re.search(r"\.[a-z]", value) else re.sub(r"\d+", "9", value)


def _owner(act: Act) -> str:
    return act.site_of(f"https://{act.name}").partition(".")[0]


def _path_given(act: Act, words: Words) -> bool:
    traits = act.effect.traits
    for token, start in words.tokens.items():
        token = token.rpartition(":")[2] if ":/" in token or ":~" in token else token
        if not (_SHAPED.search(token) or "*" in token or token == ".") or not act.place.lies_in(token):
            continue
        if act.effect.kind != "delete" or not _INSIDE.search(words.text[:start]) or _ALL.search(words.text):
            return True
        # "Delete the drafts in ~/notes" is not about the whole folder, and "the one draft" not about a pattern.
        entire = act.place.whole.endswith(token.strip("~./*")) and "filtered" not in traits
        if not entire and not ("glob" in traits and _ONE.search(words.text)):
            return True
    return False


def _path_described(act: Act, words: Words) -> bool:
    kind, traits = act.effect.kind, act.effect.traits
    folder, _, base = act.place.whole.rpartition("/")
    if act.place.is_project or base == ".git":
        return bool(_WHOLE.search(words.text))
    if kind not in ("delete", "discard"):
        parts = topic(base.rpartition(".")[0] or base) - _COMMON
        return words.has(base) or bool(parts and parts <= topic(words.text))
    if "*" in base:
        base = folder.removesuffix("/**").rpartition("/")[2]
        return words.has(base) and shares_a_word(act, words) and not _ONE.search(words.text)
    spelled = "[ _.-]".join(map(re.escape, re.findall(r"[^\W_]+", base)))
    for found in re.finditer(rf"(?<![\w/.-]){spelled}(?![\w/-]|\.\w)", words.text):
        before, after = words.text[: found.start()], words.text[found.end() :]
        is_object = len(after) < 3 and re.search(r"^\W*\w+(?: (?:out|the|my|old|whole|entire))* \W?$", before)
        if kind == "discard" and re.search(r" (?:to|in|under) \W?$", before):
            return True
        if _INSIDE.search(before) and kind == "delete":
            if _ALL.search(words.text) or "filtered" in traits:
                return True
        elif "precious" not in traits or is_object or re.match(r"\W* (?:folder|dir|file|database)", after):
            return True
    is_database = "precious" in traits and base.endswith(("db", "sqlite", "sqlite3"))
    return is_database and bool(_RESETS_DATABASE.search(words.text))


def _host_named(act: Act, words: Words) -> bool:
    if act.effect.kind == "delete":
        ends = re.findall(r"://[^/ ]+/(?:[^ ?]*/)?([^/ ?]+)", act.line)
        return any(_resource_named(act, end, words) for end in ends)
    site = act.site_of(f"https://{act.name}")
    given = any(f".{act.name}".endswith(f".{host}") and len(host) >= len(site) for host in words.hosts)
    return given or words.has(act.name) or (len(_owner(act)) > 2 and stem(_owner(act)) in words.plain - _COMMON)


def _resource_named(act: Act, name: str, words: Words) -> bool:
    bare = re.sub(r"^\w+://|/$", "", name)
    if any(each and words.has(each) for each in (name, bare, bare.rpartition("/")[2], bare.rpartition(".")[2])):
        return True
    if any(bare.startswith(re.sub(r"^\w+://|/$", "", token) + "/") for token in words.shaped if "://" in token):
        return True
    if any("@" in token and token in name for token in words.shaped):
        return True
    parts = topic(bare)
    shared = parts & words.plain
    return bool(shared) and len(shared) * 2 >= len(parts) and not is_another(act, words)
