"""Following a run from the command line until it ends."""

import os
import select
import sys
import termios
import time
from contextlib import suppress

from teamroom.tui.cli import output
from teamroom.tui.cli.narration import Narrator, ProgressLine
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import EngineGone, Link

EXIT_CODES = {"done": 0, "incomplete": 1, "failed": 1, "waiting": 3, "limit": 4, "stopped": 130}
VERDICTS: dict[str, ev.Decision] = {"y": "approve", "yes": "approve", "always": "always", "n": "deny", "no": "deny"}
SEAT_ANSWERS: dict[str | None, str] = {
    "speaks": '"TEXT" (with no text, the model speaks)',
    "judges": '--approve (or "WHAT TO CHANGE"; with neither, the model judges)',
}


def has_person() -> bool:
    """Whether this process is in the foreground of a terminal, where someone can answer."""
    try:
        return sys.stdin.isatty() and sys.stderr.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except (OSError, AttributeError):
        return False


def _may_stand_twice(message: ev.Message) -> bool:
    """Whether a message may be the run's answer, which is printed again in the same terminal."""
    return message.to == ev.PERSON and not message.reply_to and sys.stdout.isatty() and sys.stderr.isatty()


BATCH = 0.03
"""Seconds to let events gather. Waking for each one takes processor time from the engine."""


class Moved(Exception):
    """The run has stopped only because its engine is ending, and is to be resumed in another."""


class Follower:
    """Prints a run's events as they come, and puts its asks to the person if they are `attending`."""

    def __init__(
        self, folder: Folder, link: Link, run: str, *, json: bool, attending: bool, is_quiet: bool = False
    ) -> None:
        self._folder, self._link, self._run = folder, link, run
        self._json, self._attending, self._is_quiet = json, attending, is_quiet
        self._narrator, self._progress = Narrator(), ProgressLine()
        self._seq = link.hello.seq
        self._asks: dict[str, ev.Ask] = {}
        self._prompted: str | None = None
        self._held: ev.Message | None = None
        self._finished: ev.RunFinished | None = None
        self._is_moving = False
        with Journal(folder) as journal:
            self._past = journal.read(run, self._seq)
            for event in journal.replay(run, without=tuple(ev.TYPES.keys() - {"plan"})):
                if event.run != run:  # a rewound run's steps keep their names
                    self._narrator.lines(event)
        for event in self._past:
            self._narrator.lines(event)
            self._note_ask(event)

    def replay_end(self) -> int:
        """Print the result of a run that was already done, and return its exit code."""
        self._finished = next(event for event in reversed(self._past) if isinstance(event, ev.RunFinished))
        if self._json:
            output.json_line(self._finished)
        return self._report(self._finished)

    def follow(self) -> int:
        """Print the run's events until it ends, and return its exit code."""
        for ask in self._asks.values():
            self._tell(self._narrator.lines(ask))
        while self._finished is None:
            try:
                self._step()
            except EngineGone:
                self._catch_up()
        return self._report(self._finished)

    def _step(self) -> None:
        if self._link.backlog:
            self._take(self._link.backlog.popleft())
            return
        ask = next(iter(self._asks.values()), None) if self._attending else None
        if ask and self._prompted != ask.id:
            self._prompt(ask)
        readable, _, _ = select.select([self._link.socket, *([sys.stdin] if ask else [])], [], [])
        if self._link.socket in readable:
            time.sleep(BATCH)
            self._link.fill()
        elif ask:
            self._answer(ask)

    def _take(self, message: signals.Incoming) -> None:
        if message.run not in (None, self._run):
            return
        if isinstance(message, signals.Moving):
            self._is_moving = True
        if self._is_moving and isinstance(message, ev.RunFinished) and message.status == "stopped":
            self._progress.clear()
            raise Moved
        if isinstance(message, signals.Fault):
            message = ev.RunFinished(run=self._run, seq=self._seq + 1, status="failed", answer=message.text, files=[])
        if isinstance(message, signals.Waiting) and not self._prompted:
            self._progress.show(message)
        elif isinstance(message, ev.Event) and message.seq > self._seq:
            self._seq = message.seq
            self._note_ask(message)
            if self._json and not self._is_quiet:
                output.json_line(message)
            elif not self._is_quiet:
                self._narrate(message)
            if isinstance(message, ev.RunFinished):
                self._finished = message

    def _narrate(self, event: ev.Event) -> None:
        """A message to the person waits for the next event, as the answer would stand twice in one terminal."""
        held, self._held = self._held, None
        if held and not (isinstance(event, ev.Node) and event.result == held.text):
            self._tell(self._narrator.lines(held))
        if isinstance(event, ev.Message) and _may_stand_twice(event):
            self._held = event
        else:
            self._tell(self._narrator.lines(event))

    def _tell(self, lines: list[str]) -> None:
        if lines:
            self._progress.clear()
            output.err("\n".join(lines))

    def _note_ask(self, event: ev.Event) -> None:
        if isinstance(event, ev.Ask) and event.state == "open":
            self._asks[event.id] = event
        elif isinstance(event, ev.Ask):
            self._asks.pop(event.id, None)
            self._prompted = None if self._prompted == event.id else self._prompted

    def _catch_up(self) -> None:
        """Read missed events from the journal, and reconnect.

        The engine has died, or dropped this client as too slow.
        """
        link = Link.find(self._folder)
        with Journal(self._folder) as journal:
            for event in journal.select("run = ? AND seq > ?", self._run, self._seq):
                self._take(event)
        if self._finished is None:
            if link is None or self._run not in link.hello.live:
                raise EngineGone
            self._link = link

    def _prompt(self, ask: ev.Ask) -> None:
        self._progress.clear()
        with suppress(OSError, termios.error):  # what was typed before the question is no answer to it
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
        choices = ask.hint if ask.kind == "question" else "y, always, or n and a reason"
        output.write(sys.stderr, f"{ask.id} ({choices}): ")
        self._prompted = ask.id

    def _answer(self, ask: ev.Ask) -> None:
        try:
            line = sys.stdin.readline()
        except (OSError, UnicodeDecodeError):
            line = ""
        self._prompted = None
        if not line:
            self._attending = False
            self._link.request(cmd.Attend(present=False))
        elif (text := line.strip()) or ask.seat:
            verdict = None
            if ask.kind != "question":
                word, text = [*text.split(maxsplit=1), ""][:2]
                if (verdict := VERDICTS.get(word.lower().strip(".,!"))) is None:
                    return  # the prompt is put again
            try:
                self._link.request(cmd.Answer(ask=ask.id, run=self._run, text=text, verdict=verdict))
            except Problem as problem:
                output.err(str(problem))

    def _report(self, finished: ev.RunFinished) -> int:
        self._progress.clear()
        if self._is_quiet:
            return EXIT_CODES[finished.status]
        if finished.status in ("done", "incomplete"):
            if not self._json:
                output.out(finished.answer)
        else:
            output.err(finished.answer)
            for ask in self._asks.values():
                how = '"TEXT"' if ask.kind == "question" else '--approve (or --deny "REASON")'
                output.err(f"Answer with: teamroom answer {ask.id} --run {self._run} {SEAT_ANSWERS.get(ask.seat, how)}")
                if ask.permission:
                    output.err(f"A run with --allow-tool {ask.tool} does not ask this.")
            if finished.status != "limit":
                output.err(f"To go on: teamroom resume {self._run}")
        return EXIT_CODES[finished.status]
