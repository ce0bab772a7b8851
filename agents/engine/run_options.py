"""The options and model that a run will use. Bad settings are refused here, before there is a run."""

import asyncio
import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from teamroom.agents.engine import signature
from teamroom.agents.models import choice, embedding, namesakes, prices, providers
from teamroom.agents.models.local import defaults
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.network import is_loopback
from teamroom.agents.teams import external
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.commands import Setup, Start
from teamroom.workspace.journal.events import RefreshOrder
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import NeedsModel, NeedsTrust
from teamroom.workspace.journal.runs import Summary, summaries
from teamroom.workspace.settings import config, secrets
from teamroom.workspace.settings.config import APPROVALS, Options, Values
from teamroom.workspace.sources import collection
from teamroom.workspace.text.wording import listed

NO_MODEL = Endpoint(spec="no model", name="", url="")


class Resolved(NamedTuple):
    """A run's checked options, with the endpoints of its own model and of its embeddings."""

    options: Options
    endpoint: Endpoint
    embeddings: Endpoint | None


def for_new_run(folder: Folder, setup: Setup, follows: Summary | None = None) -> Options:
    """The options for a new run. A follow-up keeps those of the user's own earlier run, less its approvals."""
    kept = follows.settings.options if follows else {}
    if follows and not signature.is_own(folder, follows):
        inside = [path for path in follows.options_in(folder)["sources"] if _is_inside(folder, path)]
        kept = {"sources": inside} if inside else {}
    return _merge(setup.exported_keys, setup.standing, _made_private(setup, _without(kept, *APPROVALS)), setup.flags)


def for_stored_run(folder: Folder, setup: Setup, run: Summary) -> tuple[Options, Roster]:
    """The options and roster with which a stored run goes on. One from elsewhere must be trusted first."""
    stored = run.settings.options
    if not signature.is_own(folder, run):
        stored = _without(run.options_in(folder), *APPROVALS)
    stored = _made_private(setup, _without(stored, *config.SERVICES))
    try:
        roster = stored_roster(folder, setup, run)
        return _merge(setup.exported_keys, setup.standing, stored, _without(setup.flags, "team")), roster
    except msgspec.ValidationError as error:
        raise Problem(f"Run {run.id} has settings that this version cannot use ({error}). Upgrade teamroom.") from None


def stored_roster(folder: Folder, setup: Setup, run: Summary) -> Roster:
    """A stored run's members. They may start programs, so those of a run from elsewhere must be trusted first."""
    if not (setup.trust or signature.is_own(folder, run)):
        raise NeedsTrust(signature.describe(folder, run))
    return Roster.from_stored(run.started.team, run.started.members)


def for_refresh(journal: Journal, command: Start) -> Setup:
    """The settings of a refresh, with its files' sources.

    Sources that only a run from elsewhere names must be trusted first, as they could be any of the user's files.
    """
    order, setup, folder, known = command.refresh, command.setup, journal.folder, summaries(journal)
    assert order
    made_by = [known[id] for id in order.made_by if id in known]
    own = [run for run in made_by if signature.is_own(folder, run)]
    vouched_for = {path for run in own for path in run.options_in(folder)["sources"]}
    foreign = [path for path in order.sources if path not in vouched_for and not _is_inside(folder, path)]
    if foreign and not (order.are_sources_given or setup.trust):
        raise NeedsTrust(
            f"These files were made in another folder or by another user. A refresh would read {listed(foreign)}."
        )
    return msgspec.structs.replace(setup, flags=setup.flags | {"sources": list(order.sources)})


async def resolve(
    options: Options,
    roster: Roster,
    setup: Setup,
    tools: Collection[str],
    earlier: Summary | None,
    refresh: RefreshOrder | None = None,
) -> Resolved:
    """Check the options, and pin the model so that a resume uses the same. They came from `earlier`, if given."""
    secrets.register(setup.keys.values())
    collection.check_paths(options.sources)
    if options.private and (outside := next(iter(roster.programs()), None)):
        raise Problem(
            f"The run is private, and {outside} is an outside agent, which may send your files anywhere. "
            "Choose another team, or leave out --private."
        )
    if refresh and not refresh.needs_model:
        return Resolved(options, NO_MODEL, None)
    if not refresh:  # which uses no member's tools
        _check_tools(options, roster, tools)
    embeddings = await embedding.choose(options, setup.keys)
    main = await main_endpoint(options, setup)
    if options.private and main.hosted_at and not _is_named_for_private_use(options.model, setup, earlier):
        raise Problem(
            f"The run is private, and its model, {options.model}, is hosted at {main.hosted_at}. "
            "Choose one with --model."
        )
    specs = {options.fallback_model, options.worker_model}
    for member in roster.members.values():
        specs |= {member.model, member.fallback_model, member.checker_model}
    others = {spec: await endpoint_for(spec, options, roster, setup) for spec in specs if spec}
    named = [
        *others.items(),
        (options.model, main),
        (None if options.embeddings_url else options.embeddings, embeddings),
    ]
    for spec, endpoint in named:
        if spec and endpoint:
            await _check_is_meant(spec, endpoint, options, setup, earlier)
    for endpoint in (main, *others.values()):
        if options.max_cost and await asyncio.to_thread(prices.cost, endpoint, 1, 1) is None:
            fix = f'Use --max-tokens, or give input and output under [prices."{endpoint.spec}"] in config.toml.'
            raise Problem(f"--max-cost needs a price, and none is known for {endpoint.spec}. {fix}")
    return Resolved(msgspec.structs.replace(options, model=main.spec), main, embeddings)


async def _check_is_meant(
    spec: str, endpoint: Endpoint, options: Options, setup: Setup, earlier: Summary | None
) -> None:
    """Refuse a name that goes to a hosted provider, but may mean a model on the person's server.

    That server may have been left behind, as the run's own model has named a provider.
    """
    if not _names_a_host(spec) or endpoint.name == spec:
        return
    url = options.base_url or setup.standing.get("base_url")
    namesakes.check_is_not_ollamas(
        spec, had_a_server=bool(url or (earlier and earlier.settings.options.get("base_url")))
    )
    if url:  # and never the earlier run's, which may be a stranger's
        await namesakes.check_is_not_served(spec, endpoint, choice.at_url(spec, url, setup.keys))


def _check_tools(options: Options, roster: Roster, tools: Collection[str]) -> None:
    has_external = any(external.is_external(tool) for member in roster.members.values() for tool in member.tools)
    for tool in options.allow_tool:
        if tool not in tools and not (has_external or roster.programs()):
            raise Problem(f"--allow-tool names no tool: {tool}. {suggest(tool, tools)}")
    for name, member in roster.members.items():
        if lacking := [tool for tool in member.tools if tool not in tools and not external.is_external(tool)]:
            raise Problem(
                f"{name} needs the tool {lacking[0]}, which a program or a plugin gave it. "
                "Go on from that program, or install the plugin."
            )


def _is_named_for_private_use(model: str | None, setup: Setup, earlier: Summary | None) -> bool:
    """Whether the person has named this model now, or an earlier run that was already private had it."""
    before = earlier.settings.options if earlier else {}
    if before.get("private") and before.get("model") == model:
        return True
    return (setup.standing | setup.flags).get("model") == model


async def main_endpoint(options: Options, setup: Setup) -> Endpoint:
    """The endpoint of the run's own model, which is chosen here if the options name none."""
    endpoint = await choice.choose(
        options.model, options.base_url, setup.keys, private=options.private, key_files=setup.key_files
    )
    is_the_last_resort = not (options.model or endpoint.url)
    if is_the_last_resort and setup.offers_models and not defaults.is_at_hand():
        raise NeedsModel(defaults.summary())
    return endpoint


async def endpoint_for(spec: str, options: Options, roster: Roster, setup: Setup) -> Endpoint:
    """The endpoint that serves a model.

    With --base-url it is that server, unless a member's model or a fallback names its provider.
    """
    is_fallback = spec in (
        options.fallback_model,
        options.worker_model,
        *(member.fallback_model for member in roster.members.values()),
    )
    is_members = ":" in spec and any(spec in (each.model, each.checker_model) for each in roster.members.values())
    elsewhere = (is_fallback or is_members) and namesakes.names_a_provider(spec, setup.exported_keys)
    endpoint = await choice.choose(spec, None if elsewhere else options.base_url, setup.keys, private=options.private)
    if options.base_url and elsewhere and _names_a_host(spec) and not endpoint.why:
        return replace(endpoint, why=f"{namesakes.host_of(endpoint)} hosts it, and not {options.base_url}")
    return endpoint


def stored(folder: Folder, options: Options) -> Values:
    """The options as the journal stores them, without the settings of the search services.

    A source inside the workspace is named by its real path, so that it is known to be inside after a move.
    """
    sources = [os.path.realpath(path) if _is_inside(folder, path) else path for path in options.sources]
    return _without(msgspec.to_builtins(options), *config.SERVICES) | {"sources": sources}


def _is_inside(folder: Folder, path: str) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(folder.root)


def _made_private(setup: Setup, stored: Values) -> Values:
    """The stored options, adjusted if the run is being made private: each hosted model goes, unless named again."""
    is_being_made_private = (setup.standing | setup.flags).get("private") and not stored.get("private")
    if not is_being_made_private:
        return stored
    hosted = [name for name in ("worker_model", "fallback_model") if _names_a_host(stored.get(name))]
    if _names_a_host(stored.get("model")) and not stored.get("base_url"):
        hosted.append("model")
    url = stored.get("embeddings_url")
    embeds_elsewhere = not is_loopback(url) if url else _names_a_host(stored.get("embeddings"))
    if embeds_elsewhere:
        hosted += ["embeddings", "embeddings_url"]
    return _without(stored, "private", *hosted)


def _names_a_host(spec: str | None) -> bool:
    provider = providers.table().get((spec or "").partition(":")[0])
    return bool(provider and provider.is_hosted)


def _merge(keys: dict[str, str], *layers: Values) -> Options:
    """Merge layers of settings, the last winning. A model named with its provider drops an earlier layer's server."""
    values: Values = {}
    for layer in layers:
        model = layer.get("model") or ""
        if model and model != values.get("model") and namesakes.names_a_provider(model, keys):
            values.pop("base_url", None)
        if layer.get("embeddings", values.get("embeddings")) != values.get("embeddings"):
            values.pop("embeddings_url", None)
        values |= layer
    return config.merge(values)


def _without(values: Values, *names: str) -> Values:
    return {name: value for name, value in values.items() if name not in names}
