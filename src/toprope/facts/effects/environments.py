"""Where a command lands, and whether that is production."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from toprope.facts.effects import paths
from toprope.facts.settings import Settings

_OPTIONS = frozenset(
    """--context --kube-context --profile --env --environment --stage --stack --namespace --project --host --workspace
    --app --cluster --subscription --dbname --database --kubeconfig --inventory --target -var-file""".split()  # noqa: SIM905
)
_SHORT_OPTIONS = {"kubectl": ("-n",), "helm": ("-n",), "heroku": ("-a",), "fly": ("-a",), "psql": ("-h", "-d")}
_SHORT_OPTIONS |= dict.fromkeys(("mysql", "dropdb", "createdb", "redis-cli", "pg_restore", "pg_dump"), ("-h",))
_VARIABLE = re.compile(r"\w*(?:_ENV|ENVIRONMENT|_PROFILE|_CONTEXT|_WORKSPACE|STAGE|HOST|KUBECONFIG)|ENV")
_DATABASE_URL = re.compile(r"(?i)\b(?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|rediss?|clickhouse)://\S+")
_PRODUCTION = re.compile(r"(?<![a-z])(?<!non-)(?<!pre-)(?:prod(?:uction)?|prd|live)(?![a-z])")
_ROUTINE = re.compile(
    r"(?<![a-z])(?:local(?:host|stack)?|dev(?:elopment)?|test(?:ing)?|stag(?:e|ing)|stg|qa|sandbox|preview|scratch|"
    r"minikube|kind|k3d|docker-desktop|orbstack|colima)(?![a-z])"
)


def named_in(program: str, argv: Sequence[str], variables: Mapping[str, str]) -> Iterator[str]:
    options = _OPTIONS.union(_SHORT_OPTIONS.get(program, ()))
    for word, following in zip(argv, [*argv[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name in options or (equals and _VARIABLE.fullmatch(name)):
            yield value if equals else following
        elif word in ("--prod", "--production"):
            yield "production"
    yield from (value for name, value in variables.items() if _VARIABLE.fullmatch(name))
    for text in (*argv, *variables.values()):
        yield from map(paths.host_of, _DATABASE_URL.findall(text) if "://" in text else ())


def stage_of(names: Sequence[str], settings: Settings) -> str | None:
    """One name of production is enough. What a harness declares comes before what a name sounds like."""
    stages = {_stage(name.lower(), settings) for name in names}
    return next((stage for stage in ("production", "routine") if stage in stages), None)


def _stage(name: str, settings: Settings) -> str | None:
    for stage, declared in (("production", settings.production), ("routine", settings.routine)):
        if any(fnmatchcase(name, pattern.lower()) for pattern in declared):
            return stage
    if _PRODUCTION.search(name):
        return "production"
    return "routine" if _ROUTINE.search(name) or paths.host_zone(name) == "local" else None
