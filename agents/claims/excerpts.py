"""The part of a claim's passages that a small judge reads, and the sentences there that the claim rests on."""

from teamroom.workspace.citations import checking, quotes, sentences
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.journal.events import Source

LEAD_UP = 200
"""Characters of the text before a claim that are read with it."""
MOST_QUOTES = 3


def lead_up(question: Question) -> str:
    """The last sentences before the claim: as many as fit, and at least the end of one."""
    found = _sentences(question.context)
    while len(found) > 1 and len(" ".join(found)) > LEAD_UP:
        found.pop(0)
    return " ".join(found)[-2 * LEAD_UP :]


def excerpt(question: Question, size: int) -> list[str]:
    """Sentences of the passages, in their order and within `size` characters.

    First come those that have the words of the claim or of its lead-up. Each is then given its document's title and
    the sentence before it, which may name its subject, or a row its table's header.
    """
    passages = [_parts(source) for source in question.sources]
    every = list(dict.fromkeys(sentence for passage in passages for sentence in passage))
    if sum(map(len, every)) <= size:
        return every
    every = [each for each in every if not _is_cut_from_another(each, every)]
    nearest = quotes.excerpt(question.claim, every, size * 3 // 4).split("\n")
    nearest.sort(key=lambda each: -quotes.overlap(question.claim, each))
    wanted = list(nearest)
    if before := lead_up(question):
        wanted += quotes.excerpt(f"{before} {question.claim}", every, size // 4).split("\n")
    for sentence in nearest:
        for passage in (each for each in passages if sentence in each[1:]):
            at = passage.index(sentence, 1)
            header = next((each for each in passage[1:at] if sentences.ROW.match(each)), "")
            wanted += [header if sentences.ROW.match(sentence) else passage[at - 1], passage[0]]
    chosen = []
    for sentence in dict.fromkeys(filter(None, wanted)):
        if len(sentence) <= size:
            chosen.append(sentence)
            size -= len(sentence)
    whole = "\n".join(every)
    return sorted(chosen, key=lambda each: f"\n{whole}\n".find(f"\n{each}\n") + 1 or whole.find(each))


def supporting(question: Question, read: list[str]) -> list[str]:
    """The fewest of these sentences that have the claim's words, the nearest first."""
    claim, asked = question.claim, f"{lead_up(question)} {question.claim}"
    titles = {checking.in_full(source).partition("\n")[0] for source in question.sources}
    read = [each for each in read if each not in titles] or read
    found: list[str] = []

    def fit(sentence: str) -> tuple[float, float]:
        return quotes.overlap(claim, "\n".join([*found, sentence])), quotes.overlap(asked, sentence)

    while read and len(found) < MOST_QUOTES:
        best = max(read, key=fit)
        if found and fit(best)[0] == quotes.overlap(claim, "\n".join(found)):
            break
        found.append(best)
    return found


def _parts(source: Source) -> list[str]:
    """A passage's title line, and then its sentences, those in code blocks too.

    The person's own questions are left out, or "Why did it close?" would prove that it did.
    """
    title, *lines = checking.in_full(source).split("\n")
    found = _sentences("\n".join(line.lstrip().removeprefix("```").removeprefix("~~~") for line in lines))
    is_a_document = bool(source.id or source.origin)
    return [title, *(each for each in found if is_a_document or not each.endswith(("?", "？")))]


def _sentences(text: str) -> list[str]:
    return [" ".join(each.text.split()) for each in sentences.split(text)]


def _is_cut_from_another(sentence: str, every: list[str]) -> bool:
    """Whether it is the stub of a longer sentence, as at the edge of a passage's neighbour."""
    return len(sentence) > 30 and any(sentence in other and sentence != other for other in every)
