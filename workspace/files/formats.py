"""Whether a structured file parses."""

import ast
import csv
import io
import json
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePath
from xml.parsers import expat

from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line


def is_checked(name: str) -> bool:
    """Whether even a new file of this kind must parse. One of another kind may be a template."""
    return PurePath(name).suffix.lower() in (".json", ".csv")


def fault(name: str, text: str) -> str:
    """A sentence on why the text is not valid for the file's kind, or "" if it is valid or the kind is free text."""
    if (suffix := PurePath(name).suffix.lower()) not in _READERS:
        return ""
    kind, read = _READERS[suffix]
    try:
        read(text)
    except (ValueError, SyntaxError, RecursionError, MemoryError, csv.Error, expat.ExpatError) as error:
        return f"{name} is not valid {kind}: {one_line(str(error))}."
    return ""


def refuse_to_break(name: str, before: str, after: str) -> None:
    """Raise a Problem, which advises a model, if a file that parses would no longer do so."""
    if before.strip() and (found := fault(name, after)) and not fault(name, before):
        raise Problem(
            f"Nothing was written, because after that change {found} Read the file, and make one change that leaves "
            "it valid."
        )


def _refuse_repeats(keys: Iterable[str]) -> None:
    """Parsers let a second value for a key replace the first in silence."""
    for key, count in Counter(keys).items():
        if count > 1:
            raise ValueError(f"the key {key} is given twice")


def _read_json(text: str) -> None:
    json.loads(text, object_pairs_hook=lambda pairs: _refuse_repeats(key for key, _ in pairs))


def _read_json_lines(text: str) -> None:
    for line in filter(str.strip, text.split("\n")):
        _read_json(line)


def _read_csv(text: str) -> None:
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    _refuse_ragged(csv.reader(io.StringIO(text), delimiter=delimiter, strict=True))


def _read_tsv(text: str) -> None:
    _refuse_ragged(csv.reader(io.StringIO(text), delimiter="\t"))


def _refuse_ragged(reader: Iterable[list[str]]) -> None:
    rows = list(filter(None, reader))
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} fields, and the header {len(rows[0])}")


def _read_yaml(text: str) -> None:
    """It is only composed, not loaded, so that an application's own tags are no fault."""
    import yaml

    try:
        nodes, seen = list(yaml.compose_all(text, yaml.SafeLoader)), set()
    except yaml.YAMLError as error:
        raise ValueError(error) from None
    while nodes:
        if id(node := nodes.pop()) in seen:  # through an alias
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            _refuse_repeats(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
            nodes += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            nodes += node.value


def _read_xml(text: str) -> None:
    expat.ParserCreate().Parse(text, True)


def _read_python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        ast.parse(text)


_READERS: dict[str, tuple[str, Callable[[str], object]]] = {
    **dict.fromkeys((".json", ".geojson", ".ipynb"), ("JSON", _read_json)),
    **dict.fromkeys((".jsonl", ".ndjson"), ("JSON Lines", _read_json_lines)),
    **dict.fromkeys((".yaml", ".yml"), ("YAML", _read_yaml)),
    **dict.fromkeys((".xml", ".svg", ".xhtml"), ("XML", _read_xml)),
    ".csv": ("CSV", _read_csv),
    ".tsv": ("TSV", _read_tsv),
    ".toml": ("TOML", tomllib.loads),
    ".py": ("Python", _read_python),
}
