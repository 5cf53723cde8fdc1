"""lark's LALR parser, part-way through one statement."""

from typing import Any

from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_analysis import Shift

from evalspec.language.tables import grammar
from evalspec.language.trees import Phrase, Token


class Cursor:
    def __init__(self) -> None:
        self._parser: Any = grammar().parse_interactive("")
        self._stack = self._parser.parser_state.state_stack
        self._states = self._parser.parser_state.parse_conf.states

    def __contains__(self, terminal: object) -> bool:
        """Whether that terminal can come next: `accepts`, for one terminal and at less cost.

        The current state alone cannot tell, since LALR merges what may follow a number, say,
        in every statement. So the reductions are played through on a copy of the stack.
        """
        if terminal not in self._states[self._stack[-1]]:
            return False
        stack = self._stack.copy()
        while entry := self._states[stack[-1]].get(terminal):
            action, rule = entry
            if action is Shift:
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(self._states[stack[-1]][rule.origin.name][1])
        return False

    @property
    def depth(self) -> int:
        return len(self._stack)

    def accepts(self) -> set[str]:
        return self._parser.accepts()

    def feed(self, token: Token) -> bool:
        """Whether the token fitted. If not, the cursor is spent."""
        try:
            self._parser.feed_token(token)
        except UnexpectedToken:
            return False
        return True

    def finish(self) -> Phrase:
        return self._parser.feed_eof().children[0]
