"""The worker or member that is chosen in the team or in the plan."""

import asyncio
import time
from contextlib import suppress

from teamroom.tui.screen.state.nodes import Subject
from teamroom.tui.screen.state.requests import Request, Requests
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.workers import Worker
from teamroom.tui.screen.text import inspection, paint
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.errors import Problem

ROOMY = 20


class Inspector(Page):
    SCOPE = "inspector"

    def __init__(self, session: Session) -> None:
        super().__init__(classes="pane")
        self._session = session
        self._subject: Subject | None = None
        self._requests: Requests | None = None
        self._sent: tuple[Worker | None, int, Request | None] = (None, 0, None)
        """A worker, the seq of a reply of its model's, and the request which that answered."""
        self._is_reading = False

    def show(self, subject: Subject | None) -> None:
        view, worker = self._session.view, subject.worker if subject else None
        if (
            view.run
            and worker
            and worker.replied
            and (worker, worker.replied) != self._sent[:2]
            and not self._is_reading
        ):
            self._is_reading = True
            self.run_worker(self._read(view.run, worker))
        sent = self._sent[2] if self._sent[0] is worker else None
        entitle(self, paint.line(subject.handle if subject else "Nobody is chosen"))
        blocks = (
            inspection.blocks(view, subject, sent, time.time(), is_roomy=self.size.height > ROOMY) if subject else []
        )
        self.put(blocks, from_start=subject != self._subject)
        self._subject = subject

    async def _read(self, run: str, worker: Worker) -> None:
        if self._requests is None or self._requests.run != run:
            self._requests = Requests(self._session.folder, run)
        seq, request = worker.replied, None
        with suppress(Problem):
            request = await asyncio.to_thread(self._requests.answered_at, worker.step, seq)
        self._sent, self._is_reading = (worker, seq, request), False
        self._session.changed()
