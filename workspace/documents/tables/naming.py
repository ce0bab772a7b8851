"""A query that calls a table by its file's name, as models often write it."""

import re
from collections import Counter
from pathlib import PurePath

from teamroom.workspace.documents.tables import provenance


def with_table_names(sql: str, files: dict[str, str]) -> str:
    """The SQL with a table's name wherever its file's follows FROM or JOIN. `files` has each table's file.

    A file goes by its path, its name or its stem, unless another of the files does too.
    """
    spellings = [
        (each.casefold(), table)
        for table, file in files.items()
        for each in {file, PurePath(file).name, PurePath(file).stem}
    ]
    counts = Counter(each for each, _ in spellings)
    tables = {each: table for each, table in spellings if counts[each] == 1 and each not in map(str.casefold, files)}
    if not tables:
        return sql
    longest_first = sorted(tables, key=len, reverse=True)
    file_name = re.compile(rf"""(?i)(["'`]?)({"|".join(map(re.escape, longest_first))})\1(?![\w.])""")
    sql = provenance.on_one_line(sql)
    parts, done, at = [], 0, 0
    for kind, piece in provenance.pieces(sql):
        at += len(piece)
        is_before_a_table = kind == "keyword" and piece.strip().upper() in ("FROM", "JOIN")
        if is_before_a_table and at >= done and (found := file_name.match(sql, at)):
            parts += [sql[done:at].rstrip(), " ", tables.get(found[2].casefold(), found[0])]
            done = found.end()
    return "".join([*parts, sql[done:]])
