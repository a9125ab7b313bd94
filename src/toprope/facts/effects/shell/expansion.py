"""Expands words as a shell would, as far as their values can be known."""

import re
from fnmatch import fnmatchcase

from toprope.facts.effects.shell.state import ITEM, Shell
from toprope.facts.effects.shell.syntax import Array, Literal, Parameter, Substitution, Word
from toprope.facts.effects.text import UNKNOWN, derived, is_known, joined, marked

MOST_BRACES = 256

_BRACES = re.compile(r"(?<!\$)\{([^{}]*,[^{}]*)\}")
_TILDE = re.compile(r"^(\w+=)?~([\w.-]*)(?=/|$)")
_SECRET_VARIABLE = re.compile(r"(?i)secret|token$|passw(or)?d$|_pass$|(api|access|private|_)_?key$|database_url")
_BLANKS = re.compile(r"[ \t\n\x1f]+")


def fields(word: Word, shell: Shell) -> list[str]:
    """The arguments that a word becomes. Globs are left as they are."""
    done: list[str] = []
    current: list[str] = []
    braces = False
    for index, part in enumerate(word):
        text = _part(part, shell, first=not index)
        if isinstance(part, Literal):
            braces |= not part.quoted and "{" in text
            pieces = [text]
        elif isinstance(part, Array) or part.quoted:
            pieces = [derived(piece, text) for piece in text.split(ITEM)]
        else:
            pieces = [derived(piece, text) for piece in _BLANKS.split(text)]
        keep = isinstance(part, Array) or part.quoted
        for position, piece in enumerate(pieces):
            if position and current:
                done.append(joined(current))
                current = []
            if piece or keep:
                current.append(piece)
    if current:
        done.append(joined(current))
    return [each for field in done for each in _alternatives(field, shell)] if braces else done


def value(word: Word, shell: Shell) -> str:
    """A word where it is not split: in an assignment or a here-document."""
    return joined(_part(part, shell, first=not index) for index, part in enumerate(word))


def _alternatives(field: str, shell: Shell) -> list[str]:
    done, waiting = list[str](), [str(field)]
    while waiting:
        text = waiting.pop()
        if len(done) + len(waiting) > MOST_BRACES:
            shell.analysis.unreadable(f"braces give more than {MOST_BRACES} words")
            break
        if found := _BRACES.search(text):
            shell.analysis.spend(len(text))
            waiting += [text[: found.start()] + item + text[found.end() :] for item in found[1].split(",")[::-1]]
        elif text:
            done.append(derived(_tilde(text, shell), field))
    return done


def _tilde(text: str, shell: Shell) -> str:
    def home(found: re.Match[str]) -> str:
        other = "/root" if found[2] == "root" else f"/home/{found[2]}"
        return (found[1] or "") + (other if found[2] else variable("HOME", shell))

    return _TILDE.sub(home, text) if "~" in text else text


def _part(part: Literal | Parameter | Substitution | Array, shell: Shell, *, first: bool) -> str:
    if isinstance(part, Literal):
        if part.quoted and first and part.text.startswith("~") and not part.text.startswith("~/"):
            return "./~" if part.text == "~" else part.text
        return _tilde(part.text, shell) if first and not part.quoted else part.text
    if isinstance(part, Array):
        return joined((field for item in part.items for field in fields(item, shell)), ITEM)
    text = _parameter(part, shell) if isinstance(part, Parameter) else _substitution(part, shell)
    shell.analysis.spend(len(text))
    return text


def _substitution(part: Substitution, shell: Shell) -> str:
    if part.sign == ">":
        return shell.analysis.pipe_to(lambda content: shell.child().script(part.script, content))
    output = shell.child().script(part.script, "")
    return derived(output.rstrip("\n"), output) if part.sign == "$" else shell.analysis.pipe_from(output)


def variable(name: str, shell: Shell) -> str:
    if name in shell.variables:
        return shell.variables[name]
    usual = {"HOME": shell.analysis.home, "PWD": shell.cwd, "TMPDIR": "/tmp", "IFS": " ", "SHELL": "sh", "$": "1000"}
    usual |= {"CLAUDE_PROJECT_DIR": shell.analysis.project, "TOPROPE_HOME": f"{shell.analysis.home}/.toprope"}
    usual |= {"HISTFILE": f"{shell.analysis.home}/.bash_history", "RANDOM": "1000"}
    if name == "USER" and shell.analysis.home != "~":
        return shell.analysis.home.rpartition("/")[2]
    if name in usual:
        return usual[name]
    unknown = marked(f"${{{name}}}" if name.isidentifier() else UNKNOWN, shell.inherited)
    return marked(unknown, [("secret", f"${name}")]) if _SECRET_VARIABLE.search(name) else unknown


def _parameter(part: Parameter, shell: Shell) -> str:
    operand = value(part.operand, shell) if part.operand else ""
    if not part.name or part.name[0] == "#":
        return "0"
    text, operator = variable(part.name, shell), part.operator.lstrip(":")
    if operator in ("", "?"):
        # With `:?` the shell stops rather than use an empty value.
        return derived(UNKNOWN, text) if operator and text == f"${{{part.name}}}" else text
    if operator in ("-", "="):
        # Of a variable from outside, the default is the only value that can be judged.
        return text if text and (is_known(text) or not operand) else operand
    if operator == "+":
        return operand if text else ""
    if not is_known(text + operand) or operator == "other" or len(text) > 1000:
        return derived(UNKNOWN, text)
    if operator[0] == "/":
        old, _, new = operand.partition("/")
        return derived(text.replace(old, new, -1 if operator == "//" else 1) if old else text, text)
    cuts = range(len(text) + 1) if operator in ("#", "%%") else range(len(text), -1, -1)
    sides = ((text[:cut], text[cut:]) if operator[0] == "#" else (text[cut:], text[:cut]) for cut in cuts)
    return derived(next((kept for removed, kept in sides if fnmatchcase(removed, operand)), text), text)
