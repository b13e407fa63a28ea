"""Finds where the statements, pipes and conditions of a bash script begin and end. Words are left as they are.

Bash cannot be asked for this. Its traps miss the last pipe of a subshell, and a script may set traps of its own.
"""

import re
from dataclasses import dataclass, field

_END_OF_WORD = r"(?![^\s;&|()<>])"
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#.*)?")
_CLOSER = re.compile(rf"\Z|\)|;;|;&|(?:then|elif|else|fi|do|done|esac|\}}){_END_OF_WORD}")
_OPENER = re.compile(rf"\(|(?:if|while|until|for|select|case|\{{|\[\[){_END_OF_WORD}")
_PREFIX = re.compile(rf"(?:!|time(?: +-p)?){_END_OF_WORD}")
_DEFINITION = re.compile(r"function[ \t]+([^\s()]+)(?:[ \t]*\([ \t]*\))?|([\w.:-]+)[ \t]*\([ \t]*\)")
_REDIRECTION = re.compile(r"\d*(?:<<<|<<-?|&>>?|[<>]&|>>|>\||<>|[<>](?!\())")
_PLAIN = re.compile(r"""[^ \t\n;&|()<>\\'"`$]+""")
_LITERAL = re.compile(r"""\\.|\\\Z|'[^']*'|\$'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`""", re.DOTALL)


class Unclear(ValueError):
    """The script is not one that can be outlined."""


@dataclass
class Command:
    start: int
    words: list[str] = field(default_factory=list)  # without its redirections
    bodies: list["Statement"] = field(default_factory=list)
    conditions: list["Statement"] = field(default_factory=list)
    substitutions: list["Statement"] = field(default_factory=list)
    is_function: bool = False  # it is the body of one that is defined here


@dataclass
class Pipeline:
    commands: list[Command]
    is_negated: bool
    end: int


@dataclass
class Statement:
    """Pipelines that are joined by `&&` or `||`."""

    start: int
    pipelines: list[Pipeline]
    has_or: bool = False
    background_end: int | None = None  # just after its `&`
    meets_keyword: bool = False  # as the subshell in `{ (a) }` does, with no `;` between


@dataclass
class Outline:
    statements: list[Statement]
    functions: set[str]


def outline(script: str) -> Outline:
    reader = _Reader(script)
    try:
        statements = reader.statements()
    except RecursionError:
        raise Unclear("it is nested too deeply") from None
    if reader.at < len(script):
        raise reader.lost()
    reader.skip_here_documents()
    return Outline(statements, reader.functions)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.functions: set[str] = set()
        self._here_documents: list[tuple[str, bool]] = []  # each one's last line, and whether tabs may lead it
        self._substitutions: list[Statement] = []  # of the command that is being read
        self._token_end = 0

    def lost(self) -> Unclear:
        line = self.text.count("\n", 0, self.at) + 1
        return Unclear(f"Conductor cannot follow its line {line}; put it in a script file, and call that")

    # Statements

    def statements(self) -> list[Statement]:
        found = []
        self._skip_lines()
        while not _CLOSER.match(self.text, self.at):
            found.append(self._statement())
            self._skip_lines()
        return found

    def _statement(self) -> Statement:
        statement = Statement(self.at, [self._pipeline()])
        while joint := self._take(r"&&|\|\|"):
            statement.has_or |= joint == "||"
            self._skip_lines()
            statement.pipelines.append(self._pipeline())
        if self._take("&"):
            statement.background_end = self.at
        elif not self._take(";(?![;&])"):
            statement.meets_keyword = self.text[self.at : self.at + 1] not in ("", "\n", ";", ")")
        return statement

    def _pipeline(self) -> Pipeline:
        is_negated = False
        while prefix := self._take(_PREFIX):
            is_negated ^= prefix == "!"
        commands = [self._command()]
        while self._take(r"\|&|\|(?!\|)"):
            self._skip_lines()
            commands.append(self._command())
        return Pipeline(commands, is_negated, self._token_end)

    def _command(self) -> Command:
        self._skip_blanks()
        command = Command(self.at)
        outer, self._substitutions = self._substitutions, command.substitutions
        if definition := _DEFINITION.match(self.text, self.at):
            command.is_function = True
            self.functions.add(definition[1] or definition[2])
            self.at = definition.end()
            self._skip_lines()
        if self._skip_arithmetic():
            self._token_end = self.at
        elif opener := self._take(_OPENER):
            self._compound(opener, command)
        else:
            self._skip_redirections()
            while word := self._word():
                command.words.append(word)
                self._skip_redirections()
        self._skip_redirections()
        if self._token_end <= command.start:
            raise self.lost()
        self._substitutions = outer
        return command

    def _compound(self, opener: str, command: Command) -> None:
        match opener:
            case "(":
                command.bodies += self._until(r"\)")
            case "{":
                command.bodies += self._until(r"\}")
            case "if":
                self._branches(command)
            case "while" | "until":
                command.conditions += self._until("do")
                command.bodies += self._until("done")
            case "for" | "select":
                self._loop(command)
            case "case":
                self._cases(command)
            case _:
                while not self._take(rf"\]\]{_END_OF_WORD}"):
                    if not self._word():
                        self._expect(r"[\n&|()<>]")

    def _branches(self, command: Command) -> None:
        keyword = "if"
        while keyword != "fi":
            if keyword != "else":
                command.conditions += self._until("then")
            command.bodies += self.statements()
            keyword = self._expect("elif|else|fi")

    def _loop(self, command: Command) -> None:
        self._skip_blanks()
        if not self._skip_arithmetic():
            self._word()
            self._skip_lines()
            if self._take("in"):
                while self._word():
                    pass
        self._take(";")
        self._skip_lines()
        closer = "done" if self._expect(r"do|\{") == "do" else r"\}"
        command.bodies += self._until(closer)

    def _cases(self, command: Command) -> None:
        self._word()
        self._skip_lines()
        self._expect("in")
        self._skip_lines()
        while not self._take(f"esac{_END_OF_WORD}"):
            self._take(r"\(")
            while self._word() or self._take(r"\|"):
                pass
            self._expect(r"\)")
            command.bodies += self.statements()
            self._take(";;&|;;|;&")
            self._skip_lines()

    def _until(self, closer: str) -> list[Statement]:
        statements = self.statements()
        self._expect(closer)
        return statements

    # Words

    def _skip_redirections(self) -> None:
        while operator := self._take(_REDIRECTION).lstrip("0123456789"):
            target = self._word()
            if operator in ("<<", "<<-"):
                self._here_documents.append((re.sub(r"""['"\\]""", "", target), operator == "<<-"))

    def _word(self) -> str:
        self._skip_blanks()
        start = self.at
        while True:
            if self._skip(_PLAIN):
                if self.text[self.at - 1] in "=@?*+!" and self._skip(r"\("):  # an array, or a pattern
                    self._skip_group()
            elif self._skip(r"[<>]\("):
                self._substitute()
            elif not self._skip_quoted():
                break
        if self.at > start:
            self._token_end = self.at
        return self.text[start : self.at]

    def _skip_group(self) -> None:
        self._skip_lines()
        while not self._take(r"\)"):
            if not self._word():
                self._expect(r"\|")
            self._skip_lines()

    def _skip_quoted(self) -> bool:
        if self._skip(_LITERAL):
            return True
        if self._skip('"'):
            while not self._skip('"'):
                if not (self._skip(r'[^"$`\\]+|\$(?![({])') or self._skip_quoted()):
                    raise self.lost()
            return True
        if self._skip(r"\$\{"):
            self._skip_to("}")
            return True
        if not self._skip(r"\$"):
            return False
        if not self._skip_arithmetic() and self._skip(r"\("):
            self._substitute()
        return True

    def _substitute(self) -> None:
        # Here-documents that were opened before it begin after the line on which it ends.
        waiting, self._here_documents = self._here_documents, []
        self._substitutions.extend(self._until(r"\)"))
        self._here_documents = waiting + self._here_documents

    def _skip_arithmetic(self) -> bool:
        """False also for `((a); b)`, which is a subshell in a subshell."""
        start, known = self.at, len(self._substitutions)
        if not self._skip(r"\(\("):
            return False
        self._skip_to(")")
        if self._skip(r"\)"):
            return True
        self.at = start
        del self._substitutions[known:]
        return False

    def _skip_to(self, closer: str) -> None:
        while not self._skip(re.escape(closer)):
            if closer == ")" and self._skip(r"\("):
                self._skip_to(")")
            elif not (self._skip_quoted() or self._skip(r"[\s\S]")):
                raise self.lost()

    # Between words

    def _skip_lines(self) -> None:
        self._skip_blanks()
        while self._skip("\n"):
            self.skip_here_documents()
            self._skip_blanks()

    def skip_here_documents(self) -> None:
        for last_line, allows_tabs in self._here_documents:
            tabs = r"\t*" if allows_tabs else ""
            if not self._skip(rf"(?:.*\n)*?{tabs}{re.escape(last_line)}(?:\n|\Z)"):
                raise Unclear(f"a here-document never ends; put {last_line} on a line of its own, with no indent")
        self._here_documents = []

    def _skip_blanks(self) -> None:
        self._skip(_BLANKS)

    def _skip(self, pattern: str | re.Pattern[str]) -> str:
        found = re.compile(pattern).match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        return found[0]

    def _take(self, pattern: str | re.Pattern[str]) -> str:
        """The next token, if it matches."""
        self._skip_blanks()
        if token := self._skip(pattern):
            self._token_end = self.at
        return token

    def _expect(self, pattern: str) -> str:
        if token := self._take(pattern):
            return token
        raise self.lost()
