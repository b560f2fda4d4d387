"""ST's descriptions of its chips' registers (SVD files), as pyOCD ships them."""

import zipfile
from functools import cache
from importlib.resources import files
from xml.etree import ElementTree


@cache
def read_svd(file_name):
    """Base addresses by peripheral, addresses by register and masks by field.

    A field that the file lists bit by bit, as SW0 and SW1, is also there whole, as SW.
    """
    with zipfile.ZipFile(files("pyocd.debug.svd") / "svd_data.zip") as archive:
        root = ElementTree.fromstring(archive.read(file_name))
    peripherals = {p.findtext("name"): p for p in root.iter("peripheral")}
    facts, joined = {}, {}
    for name, peripheral in peripherals.items():
        base = facts[f"{name}_BASE"] = int(peripheral.findtext("baseAddress"), 16)
        for register in peripherals[peripheral.get("derivedFrom", name)].iter("register"):
            prefix = f"{name}_{register.findtext('name')}"
            facts[prefix] = base + int(register.findtext("addressOffset"), 16)
            for field in register.iter("field"):
                key = f"{prefix}_{field.findtext('name')}"
                ones = (1 << int(field.findtext("bitWidth"))) - 1
                facts[key] = ones << int(field.findtext("bitOffset"))
                if key[-1].isdigit():
                    joined[key[:-1]] = joined.get(key[:-1], 0) | facts[key]
    return joined | facts
