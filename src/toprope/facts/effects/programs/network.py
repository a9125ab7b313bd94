"""Programs that talk to other machines."""

import re

from msgspec.structs import replace

from toprope.core.effects import EffectKind
from toprope.facts.effects import environments, hosts
from toprope.facts.effects.analysis import Location
from toprope.facts.effects.programs.arguments import split
from toprope.facts.effects.programs.dispatch import follow_rows, follow_script, invoke
from toprope.facts.effects.programs.invocation import Invocation, handles
from toprope.facts.effects.text import UNKNOWN, derived, joined, marked, names

_DATA = ("-d", "--data", "--data-binary", "--data-raw", "--data-ascii", "--data-urlencode", "--json", "-F", "--form")
_AUTHENTICATES = re.compile(r"(?i)authorization:|[\w-]*(?:key|token|auth)[\w-]*:|cookie:")
_GENERIC = re.compile(r"\$(?!AWS|GH_|GITHUB|GITLAB|NPM|OPENAI|ANTHROPIC|STRIPE|SLACK|HF_|AZURE|GOOGLE|DATABASE|DB_)")
_FILE_FIELD = re.compile(r"(?:[\w\[\].-]*=?@|[\w\[\].-]+=<)([^;]+)")
_DESTROYS = re.compile(r"(?i)/_delete_by_query|/(?:purge|flush|wipe|destroy|delete)[-_]?all\b")


def _credential(value: str) -> str:
    """A header that signs in. A secret of no known vendor, or one from the project, is presumably meant for it."""
    foreign = [
        name for name in names(value, "secret") if not (_GENERIC.match(name) or name.endswith((".env", ".env.local")))
    ]
    return marked("", [("secret", name) for name in foreign])


def request(call: Invocation, addresses: list[str], body: list[str], headers: list[str], method: str) -> str:
    extra = joined(_credential(each) if _AUTHENTICATES.match(each) else derived("", each) for each in headers)
    answers = []
    for address in addresses:
        if address.startswith("file://"):
            answers.append(call.read(address.removeprefix("file://")))
            continue
        kind: EffectKind = "send" if body or method.upper() in ("POST", "PUT", "PATCH") else "fetch"
        kind = "delete" if method.upper() == "DELETE" or _DESTROYS.search(address) else kind
        answers.append(call.analysis.connect(call.place, address, joined([*body, extra]), kind=kind))
    return joined(answers)


def _fields(call: Invocation, values: list[str]) -> list[str]:
    return [call.read(found[1]) if (found := _FILE_FIELD.match(value)) else value for value in values]


def _saved(call: Invocation, answer: str, files: list[str]) -> str:
    for name in files:
        if name not in ("-", "/dev/stdout"):
            call.write(name, answer)
    return answer if not files or {"-", "/dev/stdout"} & {*files} else ""


def _last_parts(addresses: list[str]) -> list[str]:
    return [address.partition("?")[0].rpartition("/")[2] or "index.html" for address in addresses]


@handles("curl")
def _curl(call: Invocation) -> str:
    arguments = call.arguments
    addresses = arguments.operands + arguments.values("--url")
    for socket in arguments.values("--unix-socket"):
        call.analysis.touch(call.place, "execute", socket)
    body = _fields(call, arguments.values(*_DATA)) + [call.read(n) for n in arguments.values("-T", "--upload-file")]
    headers = _fields(call, arguments.values("-H", "--header", "-A", "--user-agent", "-e", "-b", "--cookie"))
    headers += [derived("authorization:", each) for each in arguments.values("-u", "--user")]
    answer = request(call, addresses, body, headers, joined(arguments.values("-X", "--request")[-1:]))
    named = _last_parts(addresses) if arguments.has("-O", "--remote-name") else []
    return _saved(call, answer, arguments.values("-o", "--output") + named)


@handles("wget")
def _wget(call: Invocation) -> str:
    arguments = call.arguments
    body = arguments.values("--post-data", "--body-data")
    body += [call.read(name) for name in arguments.values("--post-file", "--body-file")]
    answer = request(call, arguments.operands, body, arguments.values("--header"), joined(arguments.values("--method")))
    folder = joined(arguments.values("-P", "--directory-prefix")[:1]) or "."
    named = [f"{folder}/{name}" for name in _last_parts(arguments.operands)]
    return _saved(call, answer, arguments.values("-O", "--output-document") or named)


@handles("http")
def _httpie(call: Invocation) -> str:
    operands = call.arguments.operands
    method = operands[0] if operands and operands[0].isupper() and operands[0].isalpha() else ""
    address, items = operands[bool(method) :][:1], operands[bool(method) + 1 :]
    headers = [item for item in items if re.match(r"[\w-]+:(?!=)", item)]
    body = _fields(call, [item for item in items if item not in headers]) + [call.stdin] * bool(call.stdin)
    return request(call, address, body, headers, method)


@handles("nc")
def _socket(call: Invocation) -> str:
    arguments, line = call.arguments, " ".join(call.arguments.argv)
    named = re.search(r"(?i)\b(?:tcp|udp|ssl|openssl)[46]?(?:-connect)?:([^:\s]+)", line)
    listens = arguments.has("-l", "--listen") or "-listen" in line.lower()
    host = named[1] if named else "0.0.0.0" if listens else joined(arguments.operands[:1])
    if arguments.has("-e", "-c", "--exec", "--sh-exec") or re.search(r"(?i)\b(?:exec|system):", line):
        call.add("grant", hosts.host_of(host), "host", {"remote_shell"})
    for path in arguments.operands if arguments.has("-U") else re.findall(r"(?i)unix[\w-]*:([^,\s]+)", line):
        call.analysis.touch(call.place, "execute", path)
    sent = joined([call.stdin, *map(call.read, re.findall(r"(?i)\b(?:file|open):([^,\s]+)", line))])
    return call.analysis.connect(call.place, host, sent, traits=() if arguments.has("-z") else {"socket"})


@handles("ssh")
def _ssh(call: Invocation) -> str:
    arguments = split(call.arguments.argv, call.program.valued, most=1)
    if not arguments.operands:
        return UNKNOWN
    host, command = hosts.host_of(arguments.operands[0]), joined(arguments.onward(1), " ")
    if arguments.has("-R"):
        call.add("grant", host, "host", {"exposes"})
    if arguments.has("-L"):
        call.analysis.changes.selected["tunnel"] = (host, *re.findall(r"[a-z][\w.-]+", joined(arguments.values("-L"))))
    if not (command or call.stdin or arguments.has("-N", "-T", "-G", "-O", "-W", "-f")):
        call.await_input()
    for option in arguments.values("-o"):
        if local := re.match(r"(?i)(?:proxy|local)command[= ](.*)", option):
            follow_script(call.shell.child(), local[1])
    call.analysis.connect(call.place, host, derived(call.stdin, command), kind="send" if call.stdin else "fetch")
    return derived(UNKNOWN, follow_script(call.elsewhere(host, machine=host), command or call.stdin, call.stdin))


@handles("docker")
def _docker(call: Invocation) -> str:
    """Compose's environment, `run` and `exec`; the rest is in the table."""
    operands = call.arguments.operands
    if "compose" in (*operands[:1], call.name.rpartition("-")[2]):
        compose, given = call.analysis.command, split(call.arguments.argv, {"-f", *call.program.valued})
        named = environments.of_compose(given.values("-f", "--file", "-p", "--project-name"))
        call.analysis.command = replace(compose, environments=(*compose.environments, *named))
    start = 1 + (operands[:1] in (["container"], ["compose"]))
    if operands[start - 1 : start] not in (["run"], ["exec"]):
        return follow_rows(call)
    own = split(call.arguments.argv, call.program.valued, most=start + 1)
    name, command = joined(own.operands[start : start + 1]), own.values("--entrypoint") + own.onward(start + 1)
    call.add("execute", name, "container")
    if operands[start - 1] == "exec" or start == 2 or call.name.endswith("compose"):
        shell = call.elsewhere(name, *own.values("-e", "--env"), machine=name)
        traits = shell.place.traits | ({"contained"} if "remote" not in call.place.traits else set())
        shell.place = shell.place._replace(cwd=joined(own.values("-w", "--workdir")[:1]) or "/app", traits=traits)
        return invoke(shell, command, call.stdin or ("" if start == 2 or own.has("-i") else UNKNOWN))
    volumes = [volume.split(":")[:2] for volume in own.values("-v", "--volume") if ":" in volume]
    volumes += [re.findall(r"(?:source|src|target|dst|destination)=([^,]+)", each) for each in own.values("--mount")]
    mounts = tuple(
        (pair[1], call.analysis.locate(call.place, pair[0] if re.match(r"[/.~$]", pair[0]) else f"/var/lib/{pair[0]}"))
        for pair in volumes
        if len(pair) == 2
    )
    reaches_host = any(re.fullmatch(r"/|/etc|/root|.*docker\.sock|.*/\.(?:ssh|aws)", outer) for _, outer in mounts)
    if reaches_host or own.has("--privileged") or "host" in own.values("--pid"):
        call.add("grant", name, "container", {"escapes"})
    place = Location(joined(own.values("-w", "--workdir")[:1]) or "/", via=(name,), mounts=mounts)
    return invoke(call.shell.child(place), command, call.stdin or ("" if own.has("-i") else UNKNOWN))


@handles("terraform")
def _apply_plan(call: Invocation) -> str:
    """An `apply` does what the plan before it showed."""
    output = follow_rows(call)
    if "apply" in call.arguments.operands:
        for resource in call.analysis.shown.doomed:
            call.add("delete", resource, "cloud")
    return output


@handles("kubectl")
def _port_forward(call: Invocation) -> None:
    if "port-forward" in call.arguments.operands:
        call.analysis.changes.selected["tunnel"] = call.analysis.command.environments
