"""Walks a script without running it, and tells the analysis what each command would do."""

import re
from itertools import pairwise

from toprope.facts.effects.programs import invoke
from toprope.facts.effects.shell.expansion import fields, value
from toprope.facts.effects.shell.parser import parse
from toprope.facts.effects.shell.state import Shell
from toprope.facts.effects.shell.syntax import Command, Function, Group, Literal, Node, Redirect, Script, Word
from toprope.facts.effects.text import UNKNOWN, derived, joined, marks_of, names

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[\w*\])?(\+?)=")
_DECLARERS = {"export", "local", "declare", "readonly", "typeset"}


class Interpreter(Shell):
    def run(self, source: str, stdin: str = "") -> str:
        self.analysis.spend(len(source))
        script, fault = parse(source, self.analysis.depth)
        self.inherited |= marks_of(source)
        if fault and not names(source, "fragment"):
            self.analysis.unreadable(fault)
        return self.script(script, stdin)

    def script(self, script: Script, stdin: str) -> str:
        outputs = []
        with self.analysis.nested():
            for pipeline in script:
                stream, start = stdin, len(self.analysis.effects)
                for node in pipeline:
                    stream = (self.child() if len(pipeline) > 1 else self).node(node, stream)
                self.analysis.join_sockets(start)
                outputs.append(stream)
        return joined(outputs)

    def node(self, node: Node, stdin: str) -> str:
        self.analysis.step()
        if isinstance(node, Function):
            self.functions[node.name] = node.body
            return ""
        outputs = []
        for redirect in node.redirects:
            if redirect.operator[0] == "<":
                stdin = self._input(redirect, stdin)
            else:
                outputs.append(redirect)
        output = self._command(node, stdin) if isinstance(node, Command) else self._group(node, stdin)
        printed = output
        for redirect in outputs:
            if self._output(redirect, output):
                printed = ""
        return printed

    def _input(self, redirect: Redirect, stdin: str) -> str:
        text = value(redirect.word, self)
        if redirect.operator.startswith("<<"):
            return text
        if redirect.operator == "<&":
            return self.analysis.descriptors.get(text, stdin)
        content = self.analysis.read(self.place, text)
        if redirect.descriptor in ("", "0"):
            return content
        self.analysis.descriptors[redirect.descriptor] = content
        return stdin

    def _output(self, redirect: Redirect, output: str) -> bool:
        """Whether it takes the standard output."""
        takes = redirect.descriptor in ("", "1")
        for name in fields(redirect.word, self):
            if redirect.operator == ">&" and (name.isdigit() or name == "-"):
                self.analysis.write_descriptor(self.place, name, output)
                return False
            self.analysis.write(self.place, name, output if takes else UNKNOWN, append=">>" in redirect.operator)
        return takes

    def _group(self, group: Group, stdin: str) -> str:
        items = [item for word in group.items for item in fields(word, self)]
        for option, name in pairwise(items if not group.variable else ()):
            if option in ("-f", "-e", "-s"):
                self.analysis.changes.tested.add(self.analysis.locate(self.place, name))
        if group.variable:
            outputs = []
            for item in items or [UNKNOWN]:
                self.variables[group.variable] = item
                outputs.append(self.script(group.body, stdin))
            return joined(outputs)
        if not group.conditional:
            return (self.child() if group.subshell else self).script(group.body, stdin)
        branch = self.child()
        output = branch.script(group.body, stdin)
        for name, text in branch.variables.items():
            # The branch may not run, so a variable that it changes could hold either value.
            before = self.variables.get(name, text)
            self.variables[name] = text if before == text else derived(UNKNOWN, before, text)
        self.place, self.functions = branch.place, branch.functions
        return output

    def _assign(self, word: Word) -> str:
        """Carry out an assignment, and give it as text; empty if the word is none."""
        head = word[0]
        found = _ASSIGNMENT.match(head.text) if isinstance(head, Literal) and not head.quoted else None
        if not found:
            return ""
        whole = value(word, self)
        text = derived(whole[found.end() :], whole)
        self.variables[found[1]] = joined([self.variables.get(found[1], ""), text]) if found[2] else text
        return whole

    def _command(self, command: Command, stdin: str) -> str:
        words, shell = command.words, self
        first = words[0][0] if words else None
        assigned = []
        if isinstance(first, Literal) and "=" in first.text:
            shell = self.child()
            while words and (assignment := shell._assign(words[0])):
                assigned.append(assignment)
                words = words[1:]
            if not words:
                self.variables = shell.variables
                return invoke(self, ["export", *assigned], "")
        elif isinstance(first, Literal) and first.text in _DECLARERS:
            return invoke(self, ["export", *(self._assign(word) or value(word, self) for word in words[1:])], "")
        argv = [item for word in words for item in fields(word, self)]
        if not argv:
            return stdin if command.redirects and command.redirects[-1].operator == "<" else ""
        if argv[0] in self.functions or argv[0] in self.aliases:
            return self._call(argv, stdin)
        # `env` stands for the assignments, so that the table sees them once for both spellings.
        return invoke(shell, ["env", *assigned, *argv] if assigned else argv, stdin)

    def _call(self, argv: list[str], stdin: str) -> str:
        name, inner = argv[0], self.child()
        # A function that is defined anew under the same name is no recursion.
        identity = f"{name} {id(self.functions.get(name))}"
        if identity in self.calling:
            if stdin:
                self.analysis.add(self.place, "execute", name, "system", {"exhausts"})
            return invoke(self, argv, stdin) if name in self.aliases else UNKNOWN
        inner.calling += (identity,)
        inner.set_arguments(argv[1:])
        if name in self.aliases:
            return inner.run(f'{self.aliases[name]} "$@"', stdin)
        output = inner.node(self.functions[name], stdin)
        self.variables |= {key: text for key, text in inner.variables.items() if key.isidentifier()}
        self.place = inner.place
        return output
