"""From the user's settings to the model to use."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from msgspec import structs

from teamroom.agents.models import discovery, namesakes, providers, saved_keys
from teamroom.agents.models.chatgpt import accounts, plan, session
from teamroom.agents.models.messages import ModelError
from teamroom.agents.models.providers import LOCAL, Endpoint, Price, Provider
from teamroom.agents.network import is_loopback
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings import config, home

BUILT_IN = Provider(parallel=4, longest_reply=2048, fix="The built-in model has stopped; resuming starts it again.")


async def choose(
    spec: str | None,
    base_url: str | None,
    keys: dict[str, str],
    *,
    private: bool = False,
    key_files: Collection[str] = (),
) -> Endpoint:
    """The endpoint of the named model, or else of the first found. The built-in model has no URL until it starts.

    What `teamroom login` has set up comes after exported keys and running servers, so that it moves no script off them.
    `key_files` names the keys that came from ./.env. They choose a provider only if no other key or sign-in does.
    """
    endpoint = await _chosen(spec, base_url, keys, private=private, key_files=key_files)
    return replace(endpoint, price=config.section("prices", Price).get(endpoint.spec))


async def _chosen(
    spec: str | None, base_url: str | None, keys: dict[str, str], *, private: bool, key_files: Collection[str]
) -> Endpoint:
    if base_url:
        return await _named(at_url(spec or "", base_url, keys))
    if spec:
        if private and is_plan(spec):
            raise Problem(f"The run is private, and {spec} would send its text to OpenAI. Choose another model.")
        endpoint = await _named(_by_spec(spec, keys))
        with suppress(ModelError):  # a server that is down is reported when it is called
            endpoint = await discovery.located(endpoint) if spec.startswith("ollama:") else endpoint
        return endpoint
    return await _first_found(keys, private=private, key_files=key_files)


async def _first_found(keys: dict[str, str], *, private: bool, key_files: Collection[str]) -> Endpoint:
    table = providers.table()
    keyed = {each.key_variable for each in table.values() if each.key_variable in keys and each.address}
    saved = {variable for variable in keyed if variable and saved_keys.holds(variable, keys[variable])}
    logged_in = [
        name
        for name, each in table.items()
        if not private and (accounts.is_chosen(each) if each.issuer else each.key_variable in saved)
    ]
    preferred = keyed.difference(key_files, saved) or (set() if logged_in else keyed)
    for name, provider in table.items():
        if private and (provider.is_hosted or not is_loopback(provider.address)):
            continue
        if provider.key_variable in preferred and provider.address:
            place = "./.env" if provider.key_variable in key_files else "the environment"
            return replace(await _named(_by_spec(name, keys)), why=f"{provider.key_variable} is set in {place}")
        if not provider.is_hosted:
            try:
                return replace(await _named(_by_spec(name, keys)), why=f"{provider.title or name} is running")
            except ModelError:
                continue
    if logged_in:
        endpoint = await _named(_by_spec(logged_in[0], keys))
        return replace(endpoint, why=endpoint.why or "its key was saved by `teamroom login`")
    why = "the run is private" if private else "no API key is set"
    return replace(_by_spec(LOCAL, keys), why=f"{why} and no model server is running")


def is_plan(spec: str) -> bool:
    """Whether a spec names a model that a ChatGPT plan pays for."""
    provider = providers.table().get(spec.partition(":")[0])
    return bool(provider and provider.issuer)


async def available(base_url: str | None, keys: dict[str, str]) -> list[str]:
    """The specs of the models that can be used: each keyed provider's default, and all of each plan or server."""

    async def served(endpoint: Endpoint) -> list[str]:
        try:
            return [endpoint.spec + name for name in await discovery.chat_models(await _listening(endpoint))]
        except ModelError:
            return []

    table = providers.table()
    hosted = [
        f"{name}:{each.default_model}" for name, each in table.items() if each.key_variable in keys and each.address
    ]
    own = [at_url("", base_url, keys)] if base_url else []
    own += [_by_spec(name, keys) for name, each in table.items() if not each.is_hosted and each.address]
    own += [_by_spec(name, keys) for name, each in table.items() if each.issuer and accounts.is_signed_in(each)]
    listed = await asyncio.gather(*(served(replace(each, spec=each.spec.removesuffix(each.name))) for each in own))
    return [*(spec for specs in listed for spec in specs), *hosted, LOCAL]


def _key(variable: str | None, keys: dict[str, str]) -> str:
    key = keys.get(variable or "", "")
    if not (key.isascii() and key.isprintable()):
        raise Problem(f"{variable} holds a character that no key has. Copy the key again.")
    return key


def _is_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def at_url(name: str, url: str, keys: dict[str, str]) -> Endpoint:
    if not _is_url(url):
        raise Problem(f"--base-url cannot be {url!r}. Give a URL such as http://127.0.0.1:8000/v1.")
    if urlsplit(url).password or urlsplit(url).query:
        raise Problem("--base-url is stored with each run, so it takes no password or query. Use TEAMROOM_API_KEY.")
    endpoint = Endpoint(name, name, url.rstrip("/"), _key("TEAMROOM_API_KEY", keys))
    for known in providers.table().values():
        if known.key_variable and known.url.rstrip("/").removesuffix("/v1") == endpoint.url.removesuffix("/v1"):
            provider = structs.replace(known, key_variable="TEAMROOM_API_KEY")
            return replace(endpoint, provider=provider, window=provider.window)
    return endpoint


def _by_spec(spec: str, keys: dict[str, str]) -> Endpoint:
    (prefix, _, name), table = spec.partition(":"), providers.table()
    if prefix == LOCAL:
        return Endpoint(spec, name, "", provider=BUILT_IN, free=True)
    if prefix not in table:
        raise Problem(
            f"The model {spec!r} names no known provider. Write provider:name, or add --base-url. "
            + suggest(prefix, [LOCAL, *table])
        )
    provider = table[prefix]
    namesakes.check_is_not_ollamas(spec)
    if provider.key_variable and provider.key_variable not in keys:
        raise Problem(
            f"{spec} needs a key. Set {provider.key_variable} in the environment or in ./.env, "
            f"or run `teamroom login {prefix}`, or use --model local, which needs none."
        )
    if not _is_url(provider.address):
        fault = f"a bad address, {provider.address!r}" if provider.address else "no address"
        raise Problem(f"{prefix} has {fault}. Set {provider.url_variable or f'url under [providers.{prefix}]'}.")
    name = name or provider.default_model
    key = _key(provider.key_variable, keys)
    spec, free = f"{prefix}:{name}", not provider.is_hosted
    endpoint = Endpoint(spec, name, provider.address, key, provider, window=provider.window, free=free)
    if provider.issuer:
        session.require(accounts.read(), provider)
        return replace(endpoint, hosted_at="OpenAI", why=plan.IN_USE)
    return endpoint


async def _listening(endpoint: Endpoint) -> Endpoint:
    if other := endpoint.provider.other_url:
        for each in (endpoint, replace(endpoint, url=other)):
            with suppress(ModelError):
                if await discovery.chat_models(each):
                    return each
    return endpoint


async def _named(endpoint: Endpoint) -> Endpoint:
    """The endpoint with a model's name: if it has none, its server's first.

    Ollama's order changes with each pull, so its choice is remembered.
    """
    endpoint = await _listening(endpoint)
    if endpoint.name or not endpoint.url:
        return endpoint
    names = await discovery.chat_models(endpoint)
    if not names:
        raise ModelError(f"The server at {endpoint.url} lists no chat model. Load one, or name it with --model.")
    name, note = names[0], home.state_dir() / "ollama-model"
    if endpoint.spec == "ollama:":
        with suppress(OSError, UnicodeError):
            name = last if note.exists() and (last := note.read_text()) in names else name
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(name)
    return replace(endpoint, name=name, spec=endpoint.spec + name)
