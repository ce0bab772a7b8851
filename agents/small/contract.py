"""How a small model reads a contract, and the terms that it makes up."""

from dataclasses import replace

import msgspec

from teamroom.agents import prompts
from teamroom.agents.assignments.intent import INTENTS
from teamroom.agents.models.messages import Request, Turn, examples, record
from teamroom.agents.run.job import Job
from teamroom.workspace import documents
from teamroom.workspace.citations import figures
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.journal.events import Contract, Length
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import one_line

FEW = 4
SPELT_OUT = 20
"""A number of words below this may be in the request as a word, in any language."""


def with_examples(request: Request, existing: list[str], new: list[str]) -> Request:
    """The request with worked examples, and a schema that opens with a gist in English and has no made-up file name."""
    fields = {key: each for key, each in (request.schema or {})["properties"].items() if key != "citations"}
    on_existing = ["read", "write", "edit", "rename_file", "delete_file", "keep"]  # barred from "write", it renames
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
    turns, schema = [*examples("contract"), *request.turns], record(gist={"type": "string"}, **fields)
    return replace(request, system=prompts.render("contract"), turns=turns, schema=schema)


def for_intent(goal: str, typed: str) -> Request:
    """A request of its own. Asked along with the contract, the model takes every steer for a question."""
    asked = Turn("user", f"Job: {one_line(goal, 300)}\nMessage: {one_line(typed, 600)}")
    turns, schema = [*examples("intent"), asked], record(intent={"enum": list(INTENTS)})
    return Request(prompts.render("intent_small"), turns, schema=schema, schema_name="contract")


def corrected(job: Job, read: Contract) -> Contract:
    """The contract without a file or a length that nobody asked for. An amended one loses nothing."""
    contract = msgspec.structs.replace(read, files=list(dict.fromkeys(read.files)))
    if job.state.contract is None:
        _correct_needs(job, contract)
        is_on_data = contract.needs == "calculation" or (contract.chart and contract.reads and not contract.creative)
        if is_on_data or any(each.file_name and each.action == "write" for each in contract.files):
            contract.files = [each for each in contract.files if each.file_name]
        contract.lengths = [each for each in contract.lengths if _may_be_meant(job, contract, each)]
    has_sources = bool(job.run.sources.given or (job.run.earlier and job.state.sources))
    contract.citations = contract.needs != "nothing" or has_sources  # everyday writing from a file gets none
    return contract


def _correct_needs(job: Job, contract: Contract) -> None:
    """Make what the work needs fit the material that there is."""
    given, own = job.run.sources.given, job.run.sources.own
    reads = contract.reads or file_names.named(job.task, job.run.sources.file_names())
    is_on_the_pile = len(given) > 1 and set(reads) <= set(grids.names(job.run.services.journal))
    only_writes = contract.files and all(each.action == "write" for each in contract.files)
    material = reads or (list(given) if len(given) == 1 else [])
    is_on_tables = material and all(name.lower().endswith(documents.TABLES) for name in material)
    is_a_look_up = contract.needs == "search" or (contract.needs == "each_source" and len(given) == 1)
    if is_a_look_up and is_on_tables and not (contract.chart or any(each.file_name for each in contract.files)):
        contract.needs, contract.reads = "calculation", material
    if contract.needs in ("calculation", "each_source") and is_on_the_pile:  # a table is filled, and then queried
        contract.needs, contract.reads = "each_source", []
    elif contract.needs == "each_source" and not given and len(own) <= FEW:  # so few are simply read
        contract.needs, contract.reads = "nothing", list(own)
    elif contract.needs == "nothing" and given and only_writes and not (reads or contract.creative):
        contract.needs = "search"  # or it would write from memory


def _may_be_meant(job: Job, contract: Contract, length: Length) -> bool:
    """The model makes up a count of words, and takes a figure in a sum or the number of documents for a length."""
    is_in_request = bool(job.run.earlier) or length.amount in figures.known(job.task)
    may_be_spelt_out = contract.needs != "each_source" and (length.unit != "words" or length.amount < SPELT_OUT)
    return contract.needs != "calculation" and (is_in_request or may_be_spelt_out)
