"""Finds the mutants of a C file: each is one small change that a programmer could make."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

import tree_sitter_c
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_c.language()))

_OTHER_OPERATORS = {
    **{"+": ["-"], "-": ["+"], "*": ["+"], "/": ["%"], "%": ["/"], "<<": [">>"], ">>": ["<<"]},
    **{"&": ["|"], "|": ["&"], "^": ["|"], "&&": ["||"], "||": ["&&"]},
    **{"<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"], "==": ["!="], "!=": ["=="]},
    **{"|=": ["^=", "="], "^=": ["|=", "="], "&=": ["|="], "+=": ["-=", "="], "-=": ["+="]},
    **{"<<=": [">>="], ">>=": ["<<="], "*=": ["+="]},
}
_EITHER_OPERAND_ALONE = ("&&", "||", "&", "|", "^")
_EVALUATED_WHEN_COMPILED = ("array_declarator", "enum_specifier", "type_definition")
_NUMBERS = ("number_literal", "char_literal", "sizeof_expression", "offsetof_expression")
_NOT_A_CONTEXT = ("argument_list", "parenthesized_expression", "cast_expression")
_ATTRIBUTES = re.compile(rb"(?<!define )\bOG_(NOINLINE|INLINE|HIDDEN)\b")
# Mutants are built without a hook, so this is no code. The tests of the hook cover it.
_ONLY_WITH_A_HOOK = re.compile(rb"(#ifdef )?OG_YIELD")
_WHOLE_LINES = ("expression_statement", "preproc_ifdef")
_MACRO_AS_FUNCTION = b"void macro(void) {"


class SiteKind(Enum):
    EXPRESSION = "is replaced by other C"
    STATEMENT = "is dropped"
    TABLE = "has a bit flipped, in the byte whose offset is given as C"


@dataclass(frozen=True)
class Mutant:
    name: str
    """The file, the function and the change. Edits elsewhere leave it as it is."""
    kind: SiteKind
    start: int
    end: int
    code: str = ""
    table: str = ""


def find_mutants(file: str, source: bytes) -> list[Mutant]:
    """Those of its functions, function-like macros and constant tables."""
    # The parser does not expand macros, and cannot tell that these are attributes.
    parsable = _ATTRIBUTES.sub(lambda word: b" " * len(word[0]), source)
    root = _PARSER.parse(parsable).root_node
    if root.has_error:
        raise ValueError(f"cannot parse {file}, so some of its mutants would be missed")
    strings = {name.decode() for name in re.findall(rb'#define (\w+) "', source)}
    found, seen = [], Counter[str]()
    for mutant in _Finder({"NULL", *strings}).visit(root, scope=""):
        name = f"{file} {mutant.name}"
        seen[name] += 1
        found.append(replace(mutant, name=f"{name} #{seen[name]}" if seen[name] > 1 else name))
    return found


@dataclass(frozen=True)
class _Finder:
    not_numbers: set[str]

    def visit(self, node: Node, scope: str) -> Iterator[Mutant]:
        """`scope` names the function or macro that the node is in, if any."""
        if _ONLY_WITH_A_HOOK.match(node.text or b"") and node.type in _WHOLE_LINES:
            return
        if node.type == "function_definition":
            yield from self.visit(_field(node, "body"), _declared_name(node))
        elif node.type == "preproc_function_def":
            yield from self._macro(node)
        elif node.type == "declaration" and (not scope or _text(node).startswith("static")):
            yield from _tables(node, scope)
        elif node.type not in _EVALUATED_WHEN_COMPILED and node.type != "preproc_def":
            if scope:
                yield from self._changes(node, scope)
            if node.type not in (*_NUMBERS, "concatenated_string", "preproc_call"):
                for child in node.named_children:
                    yield from self.visit(child, scope)

    def _macro(self, node: Node) -> Iterator[Mutant]:
        value = _field(node, "value")
        code = (value.text or b"").replace(b"\\\n", b"  ")
        # `(x) + y` would parse as a cast. `$x$` is a name, and has the same length.
        for parameter in _field(node, "parameters").named_children:
            word = _text(parameter).encode()
            code = code.replace(b"(%b)" % word, b"$%b$" % word)
        function = _PARSER.parse(_MACRO_AS_FUNCTION + code + b";}").root_node.children[0]
        if function.has_error:  # it pastes tokens or declares something, and computes nothing
            return
        shift = value.start_byte - len(_MACRO_AS_FUNCTION)
        for statement in _field(function, "body").named_children:
            for part in statement.named_children:
                for mutant in self.visit(part, _text(_field(node, "name"))):
                    name, new = (
                        re.sub(r"\$(\w+)\$", r"(\1)", s) for s in (mutant.name, mutant.code)
                    )
                    yield Mutant(name, mutant.kind, mutant.start + shift, mutant.end + shift, new)

    def _changes(self, node: Node, scope: str) -> Iterator[Mutant]:
        place = node.start_byte, node.end_byte
        if node.type == "expression_statement" and not _text(node).startswith("(void)"):
            yield Mutant(f"{scope}: drop {_text(node)}", SiteKind.STATEMENT, *place)
        for code in self._replacements(node):
            yield Mutant(f"{scope}: {_describe(node, code)}", SiteKind.EXPRESSION, *place, code)

    def _replacements(self, node: Node) -> Iterator[str]:
        text, parent = _text(node), node.parent
        assert parent is not None
        if node.type in _NUMBERS or self._is_named_number(node):
            yield f"{text} + 1"
            if text != "0":
                yield f"{text} - 1"
        elif parent.type == "argument_list" and re.fullmatch(r"[\w.>-]*(size|count)", text):
            yield f"{text} - 1"
            if node.type == "field_expression" and _text(_field(node, "field")) == "size":
                yield f"{text} % 256"  # a caller's string, whose size may not fit in a byte
        elif node.type in ("binary_expression", "assignment_expression"):
            yield from _other_operations(node)
        elif node.type == "unary_expression":
            yield _text(_field(node, "argument"))
        if _is_choice(node):
            yield from ("0", "1")

    def _is_named_number(self, node: Node) -> bool:
        name, parent = _text(node), node.parent
        is_called = parent is not None and parent.type == "call_expression"
        is_constant = node.type == "identifier" and name.isupper() and not is_called
        return is_constant and name not in self.not_numbers


def _other_operations(node: Node) -> Iterator[str]:
    operator = _text(_field(node, "operator"))
    left, right = (_operand(_field(node, side)) for side in ("left", "right"))
    yield from (f"{left} {other} {right}" for other in _OTHER_OPERATORS.get(operator, ()))
    if operator in (*_EITHER_OPERAND_ALONE, "+", "-"):
        yield left
    if operator in _EITHER_OPERAND_ALONE:
        yield right
    if operator in ("<<", ">>"):
        yield "0"


def _operand(node: Node) -> str:
    return f"({_text(node)})" if node.type == "binary_expression" else _text(node)


def _is_choice(node: Node) -> bool:
    """Whether it is the condition of an `if` or of a `?:`."""
    if node.parent and node.parent.type == "conditional_expression":
        return _field(node.parent, "condition") == node
    outer = node.parent and node.parent.parent
    in_if = outer is not None and outer.type == "if_statement"
    return in_if and outer is not None and _field(outer, "condition") == node.parent


def _tables(declaration: Node, scope: str) -> Iterator[Mutant]:
    for declarator in declaration.children_by_field_name("declarator"):
        if declarator.type == "init_declarator":
            table, end = _declared_name(declarator), declaration.end_byte
            for which, offset in (("first", "0"), ("last", f"sizeof {table} - 1")):
                name = f"{scope or table}: flip the {which} byte of {table}"
                yield Mutant(name, SiteKind.TABLE, end, end, offset, table)


def _describe(node: Node, code: str) -> str:
    """A name or a number alone would say little, so it is shown in the expression around it."""
    change = f"{{{_text(node)} => {code}}}"
    if node.type in ("binary_expression", "assignment_expression", "unary_expression"):
        return change
    context = node.parent
    while context and context.type in _NOT_A_CONTEXT:
        context = context.parent
    if context is None or context.type.endswith("_statement"):
        return change
    whole, start = context.text or b"", context.start_byte
    before, after = whole[: node.start_byte - start], whole[node.end_byte - start :]
    return " ".join(f"{before.decode()}{change}{after.decode()}".split())


def _declared_name(node: Node) -> str:
    while node.type != "identifier":
        node = _field(node, "declarator")
    return _text(node)


def _field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    assert child is not None
    return child


def _text(node: Node) -> str:
    """On one line."""
    return " ".join((node.text or b"").decode().split())
