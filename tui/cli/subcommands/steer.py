"""The commands that act on a live run: `say`, `answer`, `withdraw`, `cancel`, `retry`, `pause` and `stop`."""

from argparse import Namespace

from teamroom.tui.cli import output
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link, NoLiveRun


def say_command(args: Namespace, folder: Folder) -> int:
    if args.on:
        from teamroom.tui.cli.subcommands import comment

        return comment.send(args, folder)
    say = cmd.Say(text=args.text, to=args.to, now=args.now, run=args.run)
    if args.run is None:
        output.out(_tell(folder, say).text)
        return 0
    with _link_for_any_run(folder, args.run) as link:
        said = link.request(say)
    advice = "" if said.run in link.hello.live else f" `teamroom resume {said.run}` goes on with the run."
    output.out(said.text + advice)
    return 0


def withdraw_command(args: Namespace, folder: Folder) -> int:
    _tell(folder, cmd.Withdraw(run=args.run))
    output.out("The steer is withdrawn.")
    return 0


def cancel_command(args: Namespace, folder: Folder) -> int:
    _tell(folder, cmd.CancelStep(step=args.step, run=args.run))
    output.out(f"Step {args.step} is cancelled.")
    return 0


def retry_command(args: Namespace, folder: Folder) -> int:
    _tell(folder, cmd.RetryStep(step=args.step, run=args.run))
    output.out(f"Step {args.step} will be done again.")
    return 0


def pause_command(args: Namespace, folder: Folder) -> int:
    run = _tell(folder, cmd.Pause(run=args.run)).run
    output.out(f"Run {run} is paused. `teamroom resume {run}` goes on.")
    return 0


def stop_command(args: Namespace, folder: Folder) -> int:
    run = _tell(folder, cmd.Stop(run=args.run)).run
    output.out(f"Run {run} is stopped. `teamroom resume {run}` goes on." if run else "Stopped before any work began.")
    return 0


def answer_command(args: Namespace, folder: Folder) -> int:
    with _link_for_any_run(folder, args.run) as link:
        accepted = link.request(cmd.Answer(ask=args.id, run=args.run, text=args.text, verdict=args.verdict))
    output.out(f"Answered. {accepted.text}".strip())
    return 0


def _tell(folder: Folder, command: cmd.RunCommand) -> signals.Accepted:
    link = Link.find(folder)
    if link is None:
        raise NoLiveRun(folder)
    with link:
        return link.request(command)


def _link_for_any_run(folder: Folder, run: str | None) -> Link:
    """A link for a command that a halted run takes too. An engine is started only if there is such a run."""
    with Journal(folder) as journal:
        runs.find(journal, run)
    return Link.find_or_start(folder)
