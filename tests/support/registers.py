"""Reads the registers and bits that firmware sources define as macros."""

import re

_DEFINE = re.compile(r"^#define (\w+)(?:\(\w+\))? (.*?)(?: /\*.*)?$", re.MULTILINE)


class Defines:
    def __init__(self, *paths):
        self._texts = dict(_DEFINE.findall("".join(path.read_text() for path in paths)))
        self.names = list(self._texts)

    def value(self, name, **variables):
        """A register's address or a field's mask. `variables` are the macro's arguments."""
        expression = re.sub(r"(?<=[0-9A-F])u\b", "", self._texts[name])
        macros = {"REGISTER": int, "GPIO_BASE": lambda port: self.value("GPIO_BASE", port=port)}
        return eval(expression, macros | variables)
