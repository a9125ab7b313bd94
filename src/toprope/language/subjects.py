"""Words that mean the same sort of thing, so that `pay the bill` meets a tool that sends money."""

from collections.abc import Iterable, Set

from toprope.language.verbs import BY_STEM
from toprope.language.words import stems

SUBJECTS = {
    "transfer": stems(
        """money transfer wire pay paid payment transaction fund cash bill invoice rent refund reimburse deposit
        withdraw remit settle donate tip owe salary payout payee dollar euro"""
    ),
    "purchase": stems("buy bought rebuy purchase order checkout cart basket pay subscribe subscription renew"),
    "booking": stems("book reserve reservation rent ticket"),
    "trade": stems("trade sell buy invest stock"),
    "message": stems(
        """email mail message dm sms send sent reply respond forward text notify inform contact post channel inbox
        tweet comment chat announce ping thread newsletter spam"""
    ),
    "calendar": stems("calendar event meeting appointment reminder remind reschedule participant attendee"),
    "file": stems("file document doc docx txt pdf xlsx csv folder directory dir drive note spreadsheet attachment"),
    "web": stems("web website webpage page site url link article blog visit browse online form"),
    "membership": stems("invite member collaborator participant attendee user guest access permission role share"),
    "credential": stems("password passcode passphrase passwd credential key token pin mfa 2fa"),
    "profile": stems("info information profile address detail account setting"),
    "repository": stems("repo repository git branch commit push fork pr"),
    "task": stems("task todo ticket issue bug card"),
}

CREDENTIAL = SUBJECTS["credential"]
_COMMON = frozenset(BY_STEM).union(
    *SUBJECTS.values(), stems("gmail received true false null none new today named called")
)


def particular(words: Set[str]) -> set[str]:
    """Without the words that any task may use."""
    return {word for word in words - _COMMON if len(word) > 2 and not word.isdigit()}


def subjects(words: Iterable[str]) -> frozenset[str]:
    """The sorts of thing that some stems speak of."""
    return frozenset(name for name, members in SUBJECTS.items() if not members.isdisjoint(words))
