"""Whether a name such as mistral:7b means a provider's model, or one on the person's own server."""

from contextlib import suppress
from fnmatch import fnmatchcase

from teamroom.agents.models import discovery, prices, providers, saved_keys
from teamroom.agents.models.chatgpt import accounts
from teamroom.agents.models.messages import ModelError
from teamroom.agents.models.providers import LOCAL, Endpoint, Provider
from teamroom.workspace.errors import Problem


def names_a_provider(spec: str, keys: dict[str, str]) -> bool:
    """Whether a spec that is given beside a --base-url is to leave that server. In doubt, it stays.

    Give no `keys` from a .env, which may be a stranger's. A saved key counts only for a model that its provider is
    known to have, so that logging in moves no script off its server.
    """
    prefix, _, name = spec.partition(":")
    provider = providers.table().get(prefix)
    if provider is None:
        return prefix == LOCAL
    if provider.issuer:
        return accounts.is_chosen(provider)
    if not provider.key_variable:
        return True
    if provider.key_variable not in keys or _is_ollamas(spec, provider):
        return False
    is_saved = saved_keys.holds(provider.key_variable, keys[provider.key_variable])
    is_the_default = name in ("", provider.default_model)
    return not is_saved or is_the_default or prices.is_catalogued(Endpoint(spec, name, "", provider=provider))


def check_is_not_ollamas(spec: str, *, had_a_server: bool = False) -> None:
    """Refuse to send one of Ollama's names to the provider of the same name.

    A name with no tag is the provider's default model, unless it may have been meant for the person's server.
    """
    prefix, colon, _ = spec.partition(":")
    provider = providers.table().get(prefix)
    if provider and _is_ollamas(spec, provider) and (colon or had_a_server):
        raise Problem(
            f"{spec} is what Ollama calls a model, so nothing was sent to {provider.title or prefix}. For your own, "
            f"write ollama:{spec}. For the hosted one, give its full name, such as {prefix}:{provider.default_model}."
        )


async def check_is_not_served(spec: str, hosted: Endpoint, server: Endpoint) -> None:
    """Refuse to send a name to a hosted provider if the person's server has a model of that name too."""
    with suppress(ModelError):  # a server that is down is what a fallback is for
        if {spec, f"{spec}:latest"}.intersection(await discovery.model_names(server)):
            raise Problem(
                f"{spec} could be {host_of(hosted)}'s, or the model of that name at {server.url}, so nothing was sent. "
                f"Leave out the base URL, and put it in config.toml as `url` under [providers.mine]. "
                f"Then mine:{spec} is yours, and {spec} is {host_of(hosted)}'s."
            )


def host_of(endpoint: Endpoint) -> str:
    return endpoint.provider.title or endpoint.spec.partition(":")[0]


def _is_ollamas(spec: str, provider: Provider) -> bool:
    _, colon, tag = spec.lower().partition(":")
    return any(fnmatchcase(tag if colon else "latest", each) for each in provider.ollama_tags)
