"""Keeping a provider's API key for the person, so that they need not export it."""

import os

import httpx2
import tomlkit

from teamroom.agents.models.providers import Provider
from teamroom.agents.models.wire import claude
from teamroom.agents.network import blocking_http_client
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import config, own_files


def save(provider: Provider, key: str) -> None:
    """Save a key, unless the provider says that it is wrong."""
    if not (key and key.isascii() and key.isprintable()) or " " in key:
        raise Problem("That is no API key, so nothing was saved. Copy the key again, with nothing around it.")
    if _is_refused(provider, key):
        fix = f"Copy it again. If it is only barred from listing models, export it as {provider.key_variable}."
        raise Problem(f"{provider.title or provider.address} refused that key, so it was not saved. {fix}")
    _write(config.saved_keys() | {str(provider.key_variable): key})


def forget(provider: Provider) -> bool:
    """Remove the provider's key, and say whether one had been saved."""
    saved = config.saved_keys()
    if was_saved := bool(saved.pop(str(provider.key_variable), None)):
        _write(saved)
    return was_saved


def holds(variable: str, key: str) -> bool:
    """Whether this key for a variable is the saved one, and has not been exported too."""
    return config.saved_keys().get(variable) == key and not os.environ.get(variable)


def _is_refused(provider: Provider, key: str) -> bool:
    """Listing the models costs nothing. Any answer but a 401 leaves it to the first call to judge the key."""
    forms = [{"Authorization": f"Bearer {key}"}]
    if provider.api == "messages":  # Anthropic's list has been known to refuse a good key as a bearer token
        forms.append({"x-api-key": key, "anthropic-version": claude.API_VERSION})
    try:
        with blocking_http_client(provider.address, timeout=10) as http:
            answers = (http.get(f"{provider.address}/models", headers=headers) for headers in forms)
            return all(answer.status_code == httpx2.codes.UNAUTHORIZED for answer in answers)
    except (httpx2.InvalidURL, ValueError):
        fix = f"Correct {provider.url_variable or 'its url in config.toml'}."
        raise Problem(f"{provider.address!r} is a bad address, so the key was not saved. {fix}") from None
    except httpx2.HTTPError:
        return False


def _write(keys: dict[str, str]) -> None:
    own_files.write(config.saved_keys_file(), tomlkit.dumps(keys), is_secret=True)
