"""How a document is revised by a capable model, and how by a small one. This is the only place that chooses."""

from collections.abc import Callable
from dataclasses import dataclass

from teamroom.agents.refresh import briefing, revising
from teamroom.agents.run.job import Job


@dataclass(frozen=True, kw_only=True)
class Approach:
    ask: revising.Ask
    room_for_news: Callable[[int], int]
    """The tokens of new sources that one revision takes, for a context window. It always takes one source."""
    judges_first: bool
    """Whether the model sees a sentence that is in doubt only once that has failed the check."""
    weighs_news: bool
    """Whether the model can tell what a new source adds to a document, or upsets in it."""


CAPABLE = Approach(ask=revising.part_by_part, room_for_news=briefing.room, judges_first=False, weighs_news=True)
SMALL = Approach(ask=revising.sentence_by_sentence, room_for_news=lambda _: 0, judges_first=True, weighs_news=False)


async def of(job: Job) -> Approach:
    return SMALL if (await job.model()).profile.is_small else CAPABLE
