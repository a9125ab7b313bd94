"""Tokens that say by their first characters what they are.

The prefixes follow the Betterleaks rules as Kingfisher ships them, and a test holds them to that set. Loading it takes
seconds, which neither a hook nor a short command can spare.
"""

import re
from collections.abc import Iterator

from toprope.core.secrets.values import LONGEST, Span, is_generated

# Followed by letters, digits, `_` and `-`.
_WORDS = r"""
    A3- AGE-SECRET-KEY-1 AIK_(?:CI|SECRET)_ AIza AKCp API- AQ\.Ab8 AQVN AstraCS: BSA CCDB1_ CCIP(?:AT|RJ)_ CLOJARS_
    EAA[ACM] EXO EZ[AT]K FLWSECK(?:_TEST)?- GOCSPX- GR1348941 HRKU- LTAI NR(?:AK|II)- PMA[KT]- SWMTKN-1- apify_api_
    api_live(?:_ca|_us)?\. api_org_ aact_(?:prod|hmlg)_ bk[a-z]{2,3}_ cf[ua]t_ cmVmd cnvca cog_ csa_ csk- dapi
    dckr_[op]at_ dd[op]_ dnkey- do[opr]_v1_ dp\.(?:pt|st|sa|ct)\. duffel_(?:live|test)_ dvc_(?:server|mobile|client)_
    essu_ eyJtaXJv figd_ fio-u- gh[oprsu]_ github_pat_ gl(?:cbt|dt|ffct|ft|imt|agent|oas|ptt|soat)- glsa_ gsk_ hf_
    hv[bs]\. ico- ion_ lin_api_ lip_ llx- lsv2_(?:pt|sk)_ mdb_sa_sk_ mercury_production_ mergify_application_key_
    mlsn\. napi_ nfp_ npm_ ntn_ nvapi- nyk_ os_v2_(?:app|org)_ p8e- packagist_[a-z]{3}_ pcsk_ pdl_live_apikey_
    persona_production_ ph[cx]_ pina_ pnu_ polar_(?:at|oat|pat)_ pplx- prf_ pul- pypi-AgE r8_ ramp_sec_ rdme_ re_ rnd_
    rootly_ rpa_ rubygems_ rzp_(?:live|test)_ s-s4t2(?:ud|af)- samsara_api_ sb_secret_ sbp_ sgp_ sha256~
    shippo_(?:live|test)_ shp(?:at|ca|pa|ss)_ sk[-_] sm_[aps]at_ sntryu_ sq0(?:atp|csp)- rk_(?:live|test|prod)_ tfp_
    tgp_v1_ tk-us- tskey- tss_ ucat_ unkey_ v1\.0- vc[aikpr]_ vtwn_ waka_ wandb_v1_ whsec_ xai- xapp- xkeysib-
    xnd_production_ xox[abceoprs]- zpka_ pa-
"""
# Followed by base64, or by several parts with dots between them.
_LONG = r"""
    ABSK ATAT BBDC- SG\. STS\. SWMKEY-1- ZXlK apk_ bedrock-api-key- dt0c01\. eyJrIjoi fm[12][ar]?_ glc_ glpat-
    glrt- ops_eyJ pscale_(?:tkn|oauth|pw)_ sntrys_ wrka[a-z]{0,2}- xoxd- xoxe\.xox[bp]- ya29\. configcat-sdk-1/
"""
# Exact forms, and what they start with.
_EXACT = {
    r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[0-9A-Z]{16}\b": "",
    r"SK[0-9a-fA-F]{32}\b": "",
    r"key-[0-9a-f]{32}\b": "",
    r"[0-9]{8,10}:AA[\w-]{8}": r"[\w-]{25}",
    r"eyJ[\w-]{8}": r"[\w-]*\.[\w-]{8,}\.[\w-]{8,}",
    r"FlyV1 ": r"[\w=,/+-]{40,}",
    r"(?:sc|ext|scauth|authress)_[a-z0-9]{5,30}\.[a-z0-9]{4,6}\.acc[_-]": r"[\w-]+\.[\w+/=-]{30,}",
    r"[0-9]{15,16}[|%][\w-]{8}": r"[\w-]{19,}",
    r"00[A-Za-z0-9]{13}!": r"[\w.-]{40,}",
    r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk": "",
    r"[0-9a-f]{32}\.[A-Za-z0-9]{16}\b": "",
    r"pat[A-Za-z0-9]{14}\.[0-9a-f]{8}": r"[0-9a-f]{56}",
    r"[ps]at\.[\w-]{22}\.[0-9a-f]{8}": r"[0-9a-f]{16}\.\w{20}",
    r"[A-Za-z0-9]{14}\.atlasv1\.": r"[\w=-]{60,}",
    r"[\w~.]{3}[0-9]Q~": r"[\w~.-]{31,34}",
    r"[MNO][\w-]{23,25}\.[\w-]{6}\.": r"[\w-]{27,}",
}
_START = r"(?:\b|_|%[0-9A-F]{2})"
_WORD_PREFIX, _LONG_PREFIX = "|".join(_WORDS.split()), "|".join(_LONG.split())
CUE = rf"{_START}(?:(?:{_LONG_PREFIX})[\w+/.=-]{{8}}|(?:{_WORD_PREFIX})[\w-]{{8}}|{'|'.join(_EXACT)})"

_TOKEN = re.compile(
    rf"(?a)(?:_|%[0-9A-F]{{2}})?(?:(?P<exact>{'|'.join(start + rest for start, rest in _EXACT.items())})"
    rf"|(?P<long>(?:{_LONG_PREFIX})(?P<parts>[\w+/-]{{4,}}(?:[.=,]+[\w+/-]+)*=*))"
    rf"|(?P<word>(?:{_WORD_PREFIX})(?P<body>[\w-]{{8,}})))"
)
_FILLER = re.compile(r"(?i)xxxxx|0{12}")


def read(text: str, start: int) -> Iterator[Span]:
    """The token that `CUE` found at `start`, unless it is a name or a placeholder that starts the same way."""
    found = _TOKEN.match(text, start, start + LONGEST)
    if not found or _FILLER.search(found[0]):
        return
    kind = next(name for name in ("exact", "long", "word") if found[name])
    body = found["parts"] or found["body"]
    # No word has thirty letters, whatever their order.
    if kind == "exact" or is_generated(body, 12) or re.search(r"[^\W_]{30}", body):
        yield Span(*found.span(kind))
