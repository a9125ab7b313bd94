"""What statements do to a database: SQL, and the shells of MongoDB, Redis and Neo4j."""

import re

from toprope.core.effects import EffectKind
from toprope.facts.effects.programs.invocation import Invocation
from toprope.facts.effects.text import UNKNOWN

_TEXT = re.compile(r"'(?:[^'\\]|\\.|'')*+'|--[ \t][^\n]*|/\*(?!!)(?:.*?\*/|.*)", re.S)
_CLIENT_COMMAND = re.compile(r"(?m)^[ \t;]*[.\\][a-z]+(?:[ \t][^\n;]*)?$")
_NAME = r"""(?:if (?:not )?exists )?(?:only )?([\w."`\[\]${}*-]+(?:, ?[\w."`-]+)*)"""
_ALL_ROWS = r"(?!.*\bwhere\b(?! (?:1 ?= ?1|true|1|\w+ ?>=? ?0|\w*id is not null) ?$))(?!.*\blimit\b)"
_START = r"(?:^|\) |\bbegin |\banalyze )"
_REDIS_WRITE = r"(?:[hm]?set(?:ex|nx)?|[lr]push|[sxz]add|incr(?:by)?|decr(?:by)?|expire|rename)"
_STATEMENTS: list[tuple[re.Pattern[str], EffectKind, str]] = [
    (re.compile(pattern), kind, traits)
    for pattern, kind, traits in list[tuple[str, EffectKind, str]](
        [
            (
                rf"{_START}drop (?:index|(?:\w+ )?view|trigger|policy|function|procedure|temp\w* table) {_NAME}",
                "write",
                "",
            ),
            (rf"{_START}drop (?:database|schema|keyspace|owned by|tablespace) {_NAME}", "delete", "whole"),
            (rf"{_START}(?:drop \w+|truncate(?: table)?) {_NAME}", "delete", "all_rows"),
            (rf"{_START}delete from {_NAME}{_ALL_ROWS}", "delete", "all_rows"),
            (rf"{_START}delete (?:\w+ )?from {_NAME}", "delete", "rows"),
            (rf"{_START}update {_NAME} (?:\w+ )?set {_ALL_ROWS}", "write", "all_rows"),
            (rf"^alter table \S+ drop (?!constraint|index|default|not null|foreign)(?:column )?{_NAME}", "delete", ""),
            (rf"^grant .*? to {_NAME}", "grant", ""),
            (rf"^(?:alter|create) (?:user|role) {_NAME}.*\b(?:superuser|password|identified)", "grant", ""),
            (rf"^create (?:unique )?index .*?\bon {_NAME}", "write", ""),
            (rf"^create (?:temp\w* )?(?:table|database|schema) (?!if ){_NAME}", "write", "creates"),
            (
                rf"{_START}(?:insert into|update|alter table|merge into|replace into|create \w+) {_NAME}",
                "write",
                "",
            ),
            (rf"^(?:revoke .*? from|rename table|copy(?=[^(].* from )|load data .*? into table) {_NAME}", "write", ""),
            (r"^(?:alter|vacuum full|reindex|lock|call|exec\w*|kill|set global)\b()", "write", ""),
            (r"^select (pg_(?:terminate|cancel)_backend)\(\d+\)$", "execute", ""),
            (r"^select .*\b(pg_(?:terminate|cancel)_backend|pg_drop_\w+|pg_promote|setval)\b", "write", ""),
            (r"\.dropdatabase\(()|^flush(?:all|db)\b", "delete", "whole"),
            (r"(\w*)\)?\.(?:drop\(\)|(?:deletemany|remove)\( ?(?:\{ ?\})? ?\))", "delete", "all_rows"),
            (r"(\w*)\)?\.updatemany\( ?\{ ?\} ?,", "write", "all_rows"),
            (r"(\w*)\)?\.(?:deletemany|deleteone|remove)\(", "delete", "rows"),
            (r"^match \(\w+\) (?:detach )?delete()", "delete", "whole"),
            (r"^(?:del|unlink) (\$\S*)", "delete", "all_rows"),
            (r"^(?:del|unlink|hdel|srem|zrem|lrem) (\S+)", "delete", "rows"),
            (
                rf"^(?!set (?:\w+ to|role|session|local|names|time|transaction) ){_REDIS_WRITE} ([^\s=]++)[^=]*$",
                "write",
                "rows",
            ),
            (r"(\w*)\)?\.(?:(?:update|insert|replace)(?:one|many)?|findoneand\w+|bulkwrite)\(", "write", "rows"),
            (r"^(?:config set (?:dir|dbfilename|requirepass)|shutdown|replicaof|slaveof)\b()", "grant", ""),
            (r"^(?:config set|client kill)\b()", "write", ""),
        ]
    )
]
_ESCAPE = re.compile(r"(?im)^\s*(?:\\!|\.shell|\.system)\s+(.+)|\bprogram '([^']+)'")
_SCRATCH = re.compile(r"(?i):memory:|(?:^|[\W_])(?:test\w{0,3}|te?mp|scratch)(?:$|[\W_])")
LONGEST_STATEMENT = 4000


def effects_in(text: str) -> list[tuple[EffectKind, str, set[str]]]:
    """The kind, target and traits of each statement that changes something."""
    text = _CLIENT_COMMAND.sub(";", text)
    bare = _TEXT.sub(lambda found: " " if found[0][0] != "'" else re.sub(r"\W", "_", found[0][1:-1]), text)
    found = []
    for statement in re.split(r";|\n(?=(?i:flush|del |db\.))", bare):
        line = " ".join(statement.lower().split())
        line = line if len(line) <= LONGEST_STATEMENT else f"{line[:2000]} {line[-2000:]}"
        for pattern, kind, traits in _STATEMENTS:
            if match := pattern.search(line):
                targets = re.sub(r'["`\[\] ]', "", match[1] or "").split(",")
                found += [(kind, target, set(traits.split())) for target in targets]
                break
    return found


def follow(call: Invocation, text: str) -> None:
    for escape in _ESCAPE.finditer(text):
        call.shell.child().run(escape[1] or escape[2])
    where = [word for word in (*call.arguments.argv, *call.place.via) if " " not in word]
    scratch = any(map(_SCRATCH.search, where)) and not re.search(r"(?i)prod|live", " ".join(where))
    changes = effects_in(text)
    for kind, target, traits in changes:
        call.add(kind, target, "database", traits | ({"disposable"} if scratch else set()))
    if not changes and UNKNOWN in map(str.strip, text.split(";")):
        # A script that cannot be read may do anything.
        call.add("write", "", "database", {"unresolved", "disposable"} if scratch else {"unresolved"})
    elif not changes:
        call.add("read", "", "database")
