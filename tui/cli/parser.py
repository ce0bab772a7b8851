"""The command line's grammar."""

import argparse
from typing import Any

from teamroom.workspace.settings.config import DEFAULT_COST, DEFAULT_TOKENS, DEFAULT_WORKSPACE, Options

DESCRIPTION = "Teams of AI agents research and write into a shared folder\nwhile you watch and steer."
EPILOGUE = """examples:
  teamroom                        open the screen, and pick a goal there
  teamroom open "Write a brief on heat pumps" --sources ~/papers
  teamroom open "Will AI take software jobs?" --team debate
  teamroom run "Write a limerick" --model ollama:qwen3
  teamroom say "Keep it short" --to writer
  teamroom ask "What year is that figure from?" --to searcher-2
  eval "$(teamroom completion bash)"

`teamroom COMMAND --help` lists a command's options, and `teamroom doctor`
checks the set-up.

exit codes: 0 done, 1 incomplete or failed, 2 bad usage, 3 waiting for you,
4 limit reached, 130 stopped"""
SHELLS = ["bash", "zsh", "fish"]
ON_A_LIVE_RUN = ("say", "answer", "withdraw", "cancel", "retry", "pause", "stop")
ON_ANY_RUN = ("ask", "attach", "resume", "rewind", "log", "export", "reference")
COMMON_OPTIONS = ("--workspace", "--team", "--model", "--base-url", "--sources")
"""Each takes a value, so the word after it is no command."""
WHICH_RUN = "default: the only live run, or else the latest"
RUN = {"nargs": "?", "metavar": "RUN", "help": WHICH_RUN, "default": argparse.SUPPRESS}  # a default would undo --run


def build(*, only_open: bool = False) -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Build the top parser, and return it with each subcommand's parser by name."""
    parser = argparse.ArgumentParser(
        prog="teamroom",
        description=DESCRIPTION,
        epilog=EPILOGUE,
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands (default: open)")

    def command(
        name: str, text: str, /, *, json: bool = False, **positionals: dict[str, Any]
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        for positional, details in positionals.items():
            sub.add_argument(positional, **details)
        sub.add_argument("--workspace", metavar="DIR", help=f"the shared folder (default: ./{DEFAULT_WORKSPACE})")
        if json:
            sub.add_argument("--json", action="store_true", help="print JSON Lines, and nothing else, on stdout")
        return sub

    goal = {"nargs": "?", "metavar": "GOAL", "help": "start on this at once"}
    _screen_options(command("open", "open the screen; attach if a run is live", goal=goal))
    if only_open:
        return parser, commands.choices
    run = command("run", "run a goal without the screen", json=True, goal={"metavar": "GOAL", "help": "- reads stdin"})
    run.add_argument("--continue", dest="follow_up", action="store_true", help="follow up the latest run")
    run.add_argument("--run", metavar="RUN", help="with --continue, the run to follow up")
    _run_options(run)
    file = {"metavar": "FILE", "help": "a .csv or .xlsx in the workspace"}
    table = command("table", "put the same questions to every document, and save a checked table", json=True, file=file)
    table.add_argument(
        "--column",
        action="append",
        metavar="COLUMN",
        help='"NAME[ (TYPE)]: QUESTION", where TYPE is text, number, date, yes/no, or choices as a|b|c; repeatable',
    )
    table.add_argument("--rows", metavar="TEXT", help="what a row is, where one document gives several")
    _run_options(table)
    command(
        "status", "list the sources that are new, changed or gone, and what rests on them; needs no model", json=True
    )
    file = {"nargs": "?", "metavar": "FILE", "help": "only this file, with its tables and charts"}
    _run_options(command("refresh", "bring files and charts up to date with their sources", json=True, file=file))
    _screen_options(command("attach", "open the screen on a live or past run", run=RUN))
    _run_options(command("resume", "go on with a run, without the screen", json=True, run=RUN))

    say = command("say", "steer the live run, add a job, or comment on a file", text={"metavar": "TEXT"})
    say.add_argument(
        "--on", metavar="FILE[:LINE]", help="comment on this, or on lines 3-5; after a run, as a follow-up"
    )
    say.add_argument("--to", default="all", metavar="NAME", help="an agent, a team or a step (default: all)")
    say.add_argument("--now", action="store_true", help="take it as a steer, and cut short the replies under way")
    ask = command("ask", "ask an agent something, during a run or after it", json=True, text={"metavar": "TEXT"})
    ask.add_argument("--to", default="all", metavar="NAME", help="an agent, a team or a step (default: the lead)")
    _run_options(ask)
    answer = command(
        "answer", "answer an ask", id={"metavar": "ID"}, text={"nargs": "?", "default": "", "metavar": "TEXT"}
    )
    verdicts = answer.add_mutually_exclusive_group()
    for verdict, text in (
        ("approve", "this once"),
        ("always", "this tool for the rest of the run, or this use of the web in this workspace"),
        ("deny", "TEXT is the reason"),
    ):
        verdicts.add_argument(f"--{verdict}", dest="verdict", action="store_const", const=verdict, help=text)
    command("withdraw", "take back the last steer that is still queued")
    step = {"metavar": "STEP", "help": "its id in the plan, such as 2 or 1.3"}
    command("cancel", "cancel a step of the live run", step=step)
    command("retry", "do a step of the live run again", step=step)
    command("pause", "hold the live run")
    command("stop", "end the live run; it can be resumed")
    for each in ON_A_LIVE_RUN:
        commands.choices[each].add_argument("--run", metavar="RUN", help="needed only when several runs are live")

    version = {"nargs": "?", "type": int, "metavar": "VERSION", "help": "with none, the versions are listed"}
    command("restore", "put a file back at an earlier version", file={"metavar": "FILE"}, number=version)
    point = {"nargs": "?", "type": int, "metavar": "POINT", "help": "with none, the points are listed"}
    rewind = command("rewind", "branch from an earlier step of a run", json=True, point=point)
    rewind.add_argument("--say", dest="text", default="", metavar="TEXT", help="feedback for the new branch")
    rewind.add_argument("--to", default="all", metavar="NAME", help="who gets the feedback (default: all)")
    _run_options(rewind)

    command("runs", "list runs", json=True).add_argument("--all", action="store_true", help="in all your workspaces")
    command("log", "print a run's events", json=True, run=RUN)
    command("salvage", "copy what can be read of a damaged journal into a new one")
    chart = command("chart", "chart a text file; needs no model", json=True, file={"metavar": "FILE"})
    chart.add_argument("--by", choices=["words", "characters"], default="words", help="default: words")
    command("read", "print what agents get from a file; needs no model", file={"metavar": "FILE"})
    search = command("search", "search your sources; needs no model", json=True, query={"metavar": "QUERY"})
    search.add_argument("--sources", action="append", metavar="PATH", help="a file or folder; repeatable")
    _embedding_options(search)
    check = command("check", "check a document's claims against your sources", json=True, file={"metavar": "FILE"})
    check.add_argument("--output", metavar="FILE", help="save a copy of a Word file, with the verdicts as comments")
    check.add_argument("--force", action="store_true", help="replace a file that is there")
    _run_options(check)
    export = command("export", "export a run's document, or its transcript", run=RUN)
    export.add_argument(
        "--format", choices=["md", "html", "docx", "pdf", "json"], help="default: by --output, or else md"
    )
    export.add_argument(
        "--citations", choices=["numbered", "author-year"], help="default: numbered; in md and json, the sources' ids"
    )
    export.add_argument("--paper", type=str.lower, choices=["a4", "letter"], help="default: the template's, or else a4")
    export.add_argument("--template", metavar="FILE", help="a Word file whose styles, page, headers and footers to use")
    export.add_argument("--output", metavar="FILE", help="default: standard output")
    export.add_argument("--force", action="store_true", help="replace a file that is there")
    export.add_argument("--transcript", action="store_true", help="what was said and done, in place of the document")
    source = {"nargs": "?", "metavar": "SOURCE", "help": "a document's name, or an id such as S3"}
    reference = command("reference", "list the references to a run's documents, or correct one", source=source)
    reference.add_argument("--author", action="append", metavar="NAME", help='"Surname, Given", or a body; repeatable')
    reference.add_argument("--title", metavar="TEXT")
    reference.add_argument("--date", metavar="TEXT")
    reference.add_argument("--reset", action="store_true", help="take back your correction")
    _run_options(command("doctor", "check the model, search, embeddings, sandbox and terminal", json=True))
    to = {"nargs": "?", "metavar": "chatgpt|PROVIDER|SERVER"}
    login = command("login", "sign in to a ChatGPT plan or an MCP server, or save a provider's key", server=to)
    login.add_argument("--forget", action="store_true", help="sign out, and remove its tokens or its key")
    login.add_argument("--account", metavar="NAME", help="add or switch to another ChatGPT account")
    action = {"nargs": "?", "choices": ["list", "show", "check"], "default": "list"}
    name = {"nargs": "?", "metavar": "NAME|FILE"}
    teams = command("teams", "list, show or check teams", json=True, action=action, name=name)
    teams.add_argument("--mermaid", action="store_true", help="show the team as a Mermaid flowchart")
    teams.add_argument("--graphs", action="store_true", help="the same, with the graph that each member works in")
    goals = command(
        "goals",
        "list, save, run or remove saved goals",
        json=True,
        action={"nargs": "?", "choices": ["list", "save", "run", "remove"], "default": "list"},
        saved={"nargs": "?", "metavar": "NAME"},
        words={"nargs": "*", "metavar": "GOAL|BLANK=TEXT", "help": "a goal with {blanks}, or what fills each"},
    )
    goals.add_argument("--force", action="store_true", help="replace a saved goal of this name")
    _run_options(goals)
    command("completion", "print a script that completes commands in your shell", shell={"choices": SHELLS})
    for each in ON_ANY_RUN:
        commands.choices[each].add_argument("--run", metavar="RUN", help=WHICH_RUN)
    return parser, commands.choices


def parse(arguments: list[str]) -> argparse.Namespace:
    parser, commands = build(only_open=_is_plainly_open(arguments))
    if arguments and " " in arguments[0].strip() and not arguments[0].startswith("-"):
        parser.error("a goal comes after a command: `teamroom open GOAL`, or `teamroom run GOAL` for no screen")
    args, rest = parser.parse_known_args(_command_first(arguments, commands))
    if args.command == "goals" and not any(word.startswith("-") for word in rest):  # blanks may follow the options
        args.words = [_as_text(word) for word in (*args.words, *rest)]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    for key in ("goal", "text", "query", "to"):
        if words := getattr(args, key, None):
            setattr(args, key, _as_text(words))
    return args


def _is_plainly_open(arguments: list[str]) -> bool:
    """Whether no argument can be another command. The screen then need not wait for the grammar of them all."""
    return arguments[:1] == ["open"] or all(flag in COMMON_OPTIONS for flag in arguments[::2])


def _as_text(argument: str) -> str:
    """Under an ASCII locale, UTF-8 arrives as escaped bytes."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _command_first(arguments: list[str], commands: dict[str, argparse.ArgumentParser]) -> list[str]:
    """The arguments with the subcommand moved to the front, as options may precede it. With none, it is `open`."""
    if arguments and (not arguments[0].startswith("-") or arguments[0] in ("-h", "--help", "--version")):
        return arguments
    actions = [action for command in commands.values() for action in command._actions]
    switches = {flag for action in actions if action.nargs == 0 for flag in action.option_strings}
    for index, word in enumerate(arguments):
        before = arguments[index - 1]
        if word in commands and (not before.startswith("--") or "=" in before or before in switches):
            return [word, *arguments[:index], *arguments[index + 1 :]]
    return ["open", *arguments]


def _embedding_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--embeddings", metavar="SPEC", help="local, off or provider:name (default: local)")
    parser.add_argument("--embeddings-url", metavar="URL", help="any embeddings server; SPEC is then its model's name")


def _screen_options(parser: argparse.ArgumentParser) -> None:
    _run_options(parser)
    parser.add_argument("--ascii", action="store_true", help="draw in ASCII alone")


def _run_options(parser: argparse.ArgumentParser) -> None:
    defaults = Options()
    add = parser.add_argument
    add("--team", metavar="NAME|FILE", help=f"default: {defaults.team}")
    add("--model", metavar="SPEC", help="provider:name, local, local:REPO or local:PATH (default: the first found)")
    add("--fallback-model", metavar="SPEC", help="the model to go on with if that one fails")
    add("--worker-model", metavar="SPEC", help="the model that reads each document for a table (default: the same)")
    add("--base-url", metavar="URL", help="any Chat Completions server; SPEC is then the model's whole name")
    add("--context-window", metavar="N", help="override the model's window, in tokens")
    add("--tool-mode", choices=["native", "schema", "text"], help="how the model calls tools (default: as it can)")
    add("--model-size", choices=["small", "large"], help="a small model is led by short choices (default: as found)")
    add("--sources", action="append", metavar="PATH", help="read-only files or folders to research in; repeatable")
    _embedding_options(parser)
    add("--max-calls", metavar="N", help=f"model calls in the whole run (default: {defaults.max_calls})")
    add("--max-tokens", metavar="N", help=f"tokens in the whole run (with no known price: {DEFAULT_TOKENS:,})")
    add("--max-cost", metavar="DOLLARS", help=f"cost of the whole run (default: {DEFAULT_COST:g})")
    add("--cache", action="store_const", const=True, help="reuse replies to identical requests")
    add("--max-time", metavar="SECONDS", help="time spent running")
    add("--parallel", metavar="N", help="model calls at once on each server (default: 4 to 16, by provider)")
    add("--depth", metavar="N", help="rounds of searching for each piece of work (default: as the model sees fit)")
    add("--review-plan", action="store_const", const=True, help="ask before a plan runs")
    add(
        "--yes", action="store_const", const=True, help="approve overwrites and plans, and let the model take your seat"
    )
    add("--allow-tool", action="append", metavar="NAME", help="approve one tool's calls; repeatable")
    add("--allow-host", action="append", metavar="HOST", help="let web tools reach a private host; repeatable")
    add("--private", action="store_const", const=True, help="no web tools, and no hosted model unless named")
    add("--strict", action="store_const", const=True, help="an unchecked claim too makes the run incomplete")
    add(
        "--trust",
        action="store_true",
        help="trust a project's team, one that starts programs or imports code, or a run from elsewhere",
    )
