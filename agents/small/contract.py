"""How a small model reads a contract, and the terms that it makes up."""

from dataclasses import replace
from itertools import starmap

import msgspec

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run.job import Job
from teamroom.workspace import documents
from teamroom.workspace.citations import figures
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.journal.events import Contract
from teamroom.workspace.text import file_names

FEW = 4
SPELT_OUT = 20
"""A number of words below this may be in the request as a word, in any language."""


def with_examples(request: Request, existing: list[str], new: list[str]) -> Request:
    """The request with worked examples, and a schema that opens with a gist in English and has no made-up file name."""
    fields = {key: each for key, each in (request.schema or {})["properties"].items() if key != "citations"}
    on_existing = ["read", "edit", "rename_file", "delete_file", "keep"]
    kinds = [([None], ["write"]), (new, ["write", "read"]), (existing, on_existing)]
    files = [record(file_name={"enum": names}, action={"enum": actions}) for names, actions in kinds if names]
    fields["files"] = {"type": "array", "items": {"anyOf": files}, "maxItems": min(len(existing + new) + 1, 6)}
    loose = ["about", "at_least", "at_most", "under"]  # nobody hits an exact count of words
    units = [
        (["words", "characters", "pages"], loose),
        (["lines", "sentences", "paragraphs", "other"], ["exactly", *loose]),
    ]
    lengths = [record(amount={"type": "integer"}, unit={"enum": unit}, bound={"enum": bound}) for unit, bound in units]
    fields["lengths"] = {"type": "array", "items": {"anyOf": lengths}, "maxItems": 2}
    fields["instructions"] = fields["instructions"] | {"maxItems": 6}
    turns, schema = (
        [*starmap(Turn, prompts.examples("contract")), *request.turns],
        record(gist={"type": "string"}, **fields),
    )
    return replace(request, system=prompts.render("contract"), turns=turns, schema=schema)


def corrected(job: Job, contract: Contract) -> Contract:
    """The contract without a file or a length that nobody asked for. An amended one loses nothing."""
    files, needs, lengths = list(dict.fromkeys(contract.files)), contract.needs, contract.lengths
    if job.state.contract is None:
        filled = grids.names(job.run.services.journal) if job.run.sources.given else []
        if needs != "nothing" and contract.reads and set(contract.reads) <= set(filled):
            needs, contract.reads = "each_source", []  # so that the table is brought up to date first
        reads = contract.reads or file_names.named(job.task, job.run.sources.file_names())
        if reads and needs == "search" and all(name.lower().endswith(documents.TABLES) for name in reads):
            needs = needs if contract.chart or files else "calculation"  # a table is searched by a query
        if needs == "calculation" and not reads and len(job.run.sources.given) > 1:
            needs = "each_source"  # the figures are in the documents, and not yet in a table
        if needs == "each_source" and not job.run.sources.given and len(job.run.sources.own) <= FEW:
            needs, contract.reads = "nothing", list(job.run.sources.own)  # so few are simply read
        is_on_data = needs == "calculation" or (contract.chart and contract.reads and not contract.creative)
        if is_on_data or any(each.file_name and each.action == "write" for each in files):
            files = [each for each in files if each.file_name]
        only_writes = files and all(each.action == "write" for each in files) and not (reads or contract.creative)
        if only_writes and job.run.sources.given and needs == "nothing":  # or it would write from memory
            needs = "search"
        given = [e for e in lengths if e.unit != "words" or e.amount < SPELT_OUT or e.amount in figures.known(job.task)]
        lengths = [] if needs == "calculation" else lengths if job.run.earlier else given
    is_research = needs != "nothing" or bool(job.run.sources.given or (job.run.earlier and job.state.sources))
    return msgspec.structs.replace(contract, files=files, needs=needs, lengths=lengths, citations=is_research)
