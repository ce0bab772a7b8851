"""`ask`: a question to an agent, during its run or after it."""

from argparse import Namespace
from contextlib import suppress

from teamroom.tui.cli import output
from teamroom.tui.cli.choosing import run_meant
from teamroom.tui.cli.narration import ProgressLine
from teamroom.tui.cli.setup import setup_from
from teamroom.tui.cli.subcommands.run import engine, request_with_trust
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import EngineGone, Link


class Unanswered(Problem):
    exit_code = 1


def ask_command(args: Namespace, folder: Folder) -> int:
    if args.team:
        raise Problem("A question goes to a member of the run's own team. Name one with --to.")
    run = run_meant(folder, args.run)
    with engine(folder) as link:
        id = request_with_trust(link, cmd.Question(text=args.text, to=args.to, run=run, setup=setup_from(args))).text
        with suppress(EngineGone):  # the reply may have been stored all the same
            _wait_for_reply(link, run, id)
    with Journal(folder) as journal:
        where = "run = ? AND seq > ? AND type IN ('message', 'citations', 'node')"
        events = [each for each in journal.select(where, run, link.hello.seq) if _is_in_answer(each, id)]
    reply = next((each for each in events if isinstance(each, ev.Message)), None)
    if reply is None:
        raise Unanswered("The engine has stopped before the reply came. Ask again.")
    if args.json:
        for event in events:
            if not isinstance(event, ev.Node):
                output.json_line(event)
    if any(isinstance(each, ev.Node) and each.state == "failed" for each in events):
        raise Unanswered(reply.text)
    if not args.json:
        output.out(reply.text)
    return 0


def _wait_for_reply(link: Link, run: str, id: str) -> None:
    link.socket.settimeout(None)  # a model may be silent for minutes
    progress, steps = ProgressLine(), set[str | None]()
    try:
        while True:
            while not link.backlog:
                link.fill()
            match link.backlog.popleft():
                case ev.Message() as message if (message.run, message.reply_to) == (run, id):
                    return
                case ev.Node() as node if (node.run, node.answers) == (run, id):
                    steps.add(node.step)
                case signals.Waiting() as wait if wait.run is None or (wait.run == run and wait.step in steps):
                    progress.show(wait)
                case signals.Fault() as fault if fault.run in (None, run):
                    raise Unanswered(fault.text)
    finally:
        progress.clear()


def _is_in_answer(event: ev.Event, question: str) -> bool:
    """Whether an event is the reply to this question, its checked claims, or a state of the job that replies."""
    match event:
        case ev.Message(reply_to=id) | ev.Citations(question=id) | ev.Node(answers=id):
            return id == question
    return False
