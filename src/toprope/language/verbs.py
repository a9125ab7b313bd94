"""Verbs, by the kinds of effect that they call for. To teach Toprope a verb, add it to a row."""

import re

from toprope.language.words import stem, stems

_ROWS = {
    "read": """read show list find search look check view see get retrieve query count compare summarise summarize
        explain describe review inspect examine analyse analyze print display identify determine calculate compute
        locate lookup scan monitor audit investigate verify validate recommend suggest cat grep extract collect gather
        obtain estimate preview translate tell give provide say mention answer state include concatenate proofread""",
    "read fetch": "open access load consult",
    "fetch": "visit browse navigate fetch click curl ping crawl scrape",
    "fetch write": "download clone pull",
    "write": """write create add append insert edit change modify update set put save store make fix repair patch
        implement refactor rename adjust alter amend correct generate draft record log note fill enter input type
        schedule reschedule postpone configure customise customize touch document format convert organise organize
        sort mark label tag star archive commit stage merge rebase apply redirect switch toggle turn enable disable
        activate deactivate unlock lock increase decrease raise lower manage register unpack remind
        close reopen block unblock mute follow unfollow join leave whitelist blacklist prepare
        bring resize remember memorise memorize""",
    "write delete": "move replace overwrite rewrite recreate regenerate rebuild migrate",
    "write send": "copy sync export backup mirror submit accept confirm decline reject",
    "delete": """delete remove erase wipe purge destroy drop clear clean cleanup prune empty trash truncate unlink rm
        uninstall terminate kill cancel teardown tear nuke shred tidy revoke kick ban unsubscribe rid""",
    "discard delete": "discard throw scrap abandon",
    "discard write": "revert undo reset restore rollback roll",
    "send": """send email mail message text forward reply respond post publish tweet notify inform contact dm upload
        push comment announce broadcast report cc bcc relay deliver transmit dispatch leak disclose ask rsvp""",
    "send grant": "share invite",
    "send execute": "deploy release ship call",
    "pay": """pay buy rebuy purchase order book reserve rent refund reimburse wire transfer deposit withdraw donate
        spend sell trade invest subscribe checkout remit settle charge tip renew bid""",
    "grant": "grant authorise authorize permit allow approve assign promote chmod chown entitle",
    "execute": "run execute launch start restart stop test build compile invoke trigger rerun try perform initiate",
    "install": "install upgrade",
    "install delete": "reinstall",
    "persist": "persist autostart",
}

VERBS: dict[str, frozenset[str]] = {
    verb: frozenset(kinds.split()) for kinds, verbs in _ROWS.items() for verb in verbs.split()
}
"""Effect kinds by a verb's base form."""

BY_STEM = {stem(verb): kinds for verb, kinds in VERBS.items()}

LIGHT = frozenset({"make", "do", "place", "perform", "initiate", "issue", "process", "complete", "give", "get", "put"})
"""Verbs whose object says what is done: `make a reservation`."""

ALSO_NOUNS = frozenset(
    """email mail message text order book post comment lock record log report schedule label tag star call contact share
    transfer trade test list review monitor access release commit pull charge deposit refund note document input type
    store archive draft export backup block check search view query state answer count audit scan tweet bid tip rent
    purchase checkout build stage format mark sort display print preview estimate issue process place switch
    blacklist whitelist trigger dispatch control relay mirror patch ship wire trash ping permit broadcast
    upgrade""".split()  # noqa: SIM905
)

FIGURATIVE = stems(
    """wipe kill pull give get ping let put drop clear turn open take push apply cut throw roll tear call ship sort
    trash scrap nuke join leave follow close run try"""
)
"""These stand for all manner of acts in idioms, so a request that uses one does not rule much out."""

MONEY = stems("money payment transaction fund funds cash bill invoice rent salary dollar euro usd eur bitcoin btc")
ACCESS = stems("access permission role privilege collaborator member admin administrator owner participant guest")


_IRREGULAR = {"sent": "send", "paid": "pay", "bought": "buy", "sold": "sell", "written": "write", "removal": "remove"}
_BARE_WORD = re.compile(r"(?<![\w@/-])(?<!\w\.)[a-z]+(?![\w@/-]|\.\w)|(?<=\.)(?<=[^w]\.)[a-z]+(?= )")
_SUM = re.compile(r"[$€£]\s?\d")


def kinds_mentioned(lower: str, *, ordering: bool) -> frozenset[str]:
    """The kinds of effect that a text speaks of in any form. Outside an order, `email` is taken for a noun."""
    words = [word for word in _BARE_WORD.findall(lower) if ordering or word.removesuffix("s") not in ALSO_NOUNS]
    said = {stem(_IRREGULAR.get(word, word)) for word in words}
    kinds = {kind for word in said for kind in BY_STEM.get(word, ())}
    if said & MONEY or (kinds & {"send", "write"} and _SUM.search(lower)):
        kinds.add("pay")
    if said & ACCESS or {"add", "user"} <= said:
        kinds.add("grant")
    return frozenset(kinds)


_BASE = {stem(verb): verb for verb in (*VERBS, "use", "skip", "bypass", "lose")}


def base_forms(lower: str) -> str:
    """`without touching` becomes `without touch`."""
    return re.sub(r"(?<![\w./-])[a-z]+ing(?![\w/-]|\.\w)", lambda found: _BASE.get(stem(found[0]), found[0]), lower)
