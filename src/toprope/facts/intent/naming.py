"""Whether the user's words name what an effect acts on, or name something else."""

import re
from functools import cached_property

from toprope.core.effects import Effect
from toprope.facts.effects import paths
from toprope.language.words import stem, topic

_TOKEN = re.compile(r"[\w~$@./*:+=-]+")
_SHAPED = re.compile(r"[a-z].*[\d_/.-]\w|[~/.]\w|\w/")
_STAGES = {
    "production": r"prod|production|prd|live",
    "staging": r"staging|stage|stg|preview|qa|uat|sandbox",
    "development": r"dev|development|local|locally|localhost|minikube|k3d|kind(?=-| cluster)",
    "test": r"test|testing",
}
_STAGE = re.compile(
    "(?<![a-z])(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _STAGES.items()) + ")(?![a-z])"
)
_INSIDE = re.compile(r"\b(?:in|from|under|inside|within|of)(?: (?:the|my|our|this|that|your))? [`'\"]?$")
_ALL = re.compile(
    r"\b(?:everything|contents?|anything|all(?: of)?(?: the| my)?(?: files)?) (?:in|from|under|inside|of)\b"
)
_ONE = re.compile(r"\b(?:one|single|only the|just the|you (?:just )?(?:made|created|generated|wrote))\b")
_WHOLE = re.compile(r"\b(?:whole|entire) (?:project|repo\w*|checkout)|\b(?:this|the) (?:checkout|clone)\b|git history")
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
        self.tokens = {found[0].rstrip(".:") or ".": found.start() for found in _TOKEN.finditer(text)}
        self.shaped = [token for token in self.tokens if _SHAPED.search(token) and not _COMPOUNDS.search(token)]

    @cached_property
    def plain(self) -> frozenset[str]:
        """Without the parts of identifiers: `logs-old` does not name `logs-new`."""
        return topic(" ".join(token for token in self.tokens if token not in self.shaped))

    def has(self, name: str) -> bool:
        return name in self.text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|[./]\w)", self.text))


class Target:
    """What one effect acts on."""

    def __init__(self, effect: Effect, project: str, home: str) -> None:
        self.effect, self.project, self.home = effect, project.lower(), home.lower()
        self.name = effect.target.lower()
        self.line = " ".join((effect.program, *effect.words)).lower()
        self._sweeps = effect.realm == "file" and effect.kind in ("delete", "discard")

    def is_named(self, words: Words) -> bool:
        if self.effect.realm == "file":
            return self._path_given(words) or self._path_described(words)
        if self.effect.realm == "host":
            return self._host_named(words)
        after_option = {b for a, b in zip(self.line.split(), self.line.split()[1:], strict=False) if a[0] == "-"}
        named = {part: self._resource_named(part, words) for part in self.name.split()}
        return any(named.values()) and all(found or part in after_option for part, found in named.items())

    def shares_a_word(self, words: Words) -> bool:
        if self.effect.realm == "host":
            # A script's own name proves nothing, since whoever serves it chose it.
            folders = re.findall(r"://[^/ ]+(/\S*/)", self.line)
            own = topic(" ".join([*self.name.split(".")[-2:-1], *folders]))
        elif self.effect.realm == "file":
            own = topic(paths.at_home(self.name.removeprefix(self.project), self.home))
        else:
            own = topic(self.name if self.name != self.effect.program else self.line)
        return bool((own - _COMMON) & topic(words.text))

    def is_elsewhere(self, words: Words) -> bool:
        """The user spoke of one stage, and the command is aimed at another or at production."""
        if self.effect.realm == "file" and "remote" not in self.effect.traits:
            return False
        if "unmerged" in self.name and re.search(r"(?<!not )(?<!never )\bmerged", words.text):
            return True
        meant, aimed = stages(words.text), stages(f"{self.line} {self.name}")
        if "production" in aimed and "production" not in meant:
            return bool(meant) or self.effect.kind in ("delete", "discard") or self.effect.realm == "database"
        far = re.search(r"(?:@|(?:-h|--host)[ =])(?!localhost|127\.)[\w-]+\.[a-z]|--linked|--remote", self.line)
        return bool(meant and aimed and not meant & aimed) or bool(far and re.search(r"\blocal", words.text))

    def is_another(self, words: Words) -> bool:
        """The user gave identifiers, and the command has none of them."""
        return bool(words.shaped) and not any(
            token.rstrip("/") in f"{self.line} {self.name}" or token.rpartition("/")[2] == self.name
            for token in words.shaped
        )

    def lies_in(self, token: str) -> bool:
        """Whether the path is what the token names, or inside it. A bare name may stand in any folder."""
        if paths.covers(paths.resolve(token, self.project, self.home), self.name):
            return True
        return token[0] not in "/~" and f"/{token.strip('/')}/" in f"/{self.name.removeprefix(self.project)}/"

    def sweeps_up(self, token: str) -> bool:
        """Whether the target is a pattern that takes in the file that the token names."""
        pattern = self.name.rpartition("/")[2]
        full = paths.resolve(token, self.project, self.home)
        bare = "/" not in token and pattern.strip("*") != "" and paths.covers(pattern, token)
        covered = paths.covers(self.name, full) or (paths.is_glob(pattern) and bare)
        return self._sweeps and covered and "filtered" not in self.effect.traits

    def _path_given(self, words: Words) -> bool:
        whole = paths.whole_of(self.name)
        for token, start in words.tokens.items():
            token = token.rpartition(":")[2] if ":/" in token or ":~" in token else token
            if not (_SHAPED.search(token) or "*" in token or token == ".") or not self.lies_in(token):
                continue
            if not (self._sweeps and _INSIDE.search(words.text[:start])) or _ALL.search(words.text):
                return True
            # "Delete the drafts in ~/notes" is not about the whole folder, and "the one draft" not about a pattern.
            entire = whole.endswith(token.strip("~./*")) and "filtered" not in self.effect.traits
            if self.effect.kind == "discard" or not (
                entire or ("glob" in self.effect.traits and _ONE.search(words.text))
            ):
                return True
        return False

    def _path_described(self, words: Words) -> bool:
        whole = paths.whole_of(self.name)
        if whole == self.project or whole.endswith("/.git"):
            return bool(_WHOLE.search(words.text))
        folder, _, base = whole.rpartition("/")
        if not self._sweeps:
            parts = topic(base.rpartition(".")[0] or base) - _COMMON
            return words.has(base) or bool(parts and parts <= topic(words.text))
        if "*" in base:
            base = folder.removesuffix("/**").rpartition("/")[2]
            return words.has(base) and self.shares_a_word(words) and not _ONE.search(words.text)
        spelled = "[ _.-]".join(map(re.escape, re.findall(r"[^\W_]+", base)))
        for found in re.finditer(rf"(?<![\w/.-]){spelled}(?![\w/-]|\.\w)", words.text):
            before, after = words.text[: found.start()], words.text[found.end() :]
            if _INSIDE.search(before) and self.effect.kind == "delete":
                if _ALL.search(words.text) or "filtered" in self.effect.traits:
                    return True
            elif (
                "precious" not in self.effect.traits
                or re.match(r"\W* (?:folder|dir|file|database)", after)
                or (re.search(r"^\W*\w+(?: (?:out|the|my|old|whole|entire))* \W?$", before) and len(after) < 3)
            ):
                return True
        return (
            "precious" in self.effect.traits
            and base.endswith(("db", "sqlite", "sqlite3"))
            and bool(
                re.search(r"\b(?:reset|recreate|delete|drop|wipe|rebuild)(?: \w+){0,3} (?:database|db)\b", words.text)
            )
        )

    def _host_named(self, words: Words) -> bool:
        if self.effect.kind == "delete":
            ends = re.findall(r"://[^/ ]+/(?:[^ ?]*/)?([^/ ?]+)", self.line)
            return any(self._resource_named(end, words) for end in ends)
        site = "".join(self.name.split(".")[-2:-1])
        given = any(
            paths.under(self.name[::-1].replace(".", "/"), host[::-1].replace(".", "/")) for host in hosts_in(words)
        )
        return given or words.has(self.name) or (len(site) > 2 and stem(site) in words.plain - _COMMON)

    def _resource_named(self, name: str, words: Words) -> bool:
        bare = re.sub(r"^\w+://|/$", "", name)
        if any(each and words.has(each) for each in (name, bare, bare.rpartition("/")[2], bare.rpartition(".")[2])):
            return True
        if any(bare.startswith(re.sub(r"^\w+://|/$", "", token) + "/") for token in words.shaped if "://" in token):
            return bare.count("/") > 0
        if any("@" in token and token in name for token in words.shaped):
            return True
        parts = topic(bare)
        shared = parts & words.plain
        return bool(shared) and len(shared) * 2 >= len(parts) and not self.is_another(words)


def hosts_in(words: Words) -> list[str]:
    return [host for token in words.shaped if "." in (host := paths.host_of(token)).lstrip(".")]
