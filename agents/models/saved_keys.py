"""Keeping a provider's API key for the person, so that they need not export it."""

from contextlib import suppress

import httpx2
import tomlkit

from teamroom.agents.models.providers import Provider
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


def _is_refused(provider: Provider, key: str) -> bool:
    """Listing the models costs nothing. Any answer but a 401 leaves it to the first call to judge the key."""
    with suppress(httpx2.HTTPError), blocking_http_client(provider.address, timeout=10) as http:
        response = http.get(f"{provider.address}/models", headers={"Authorization": f"Bearer {key}"})
        return response.status_code == httpx2.codes.UNAUTHORIZED
    return False


def _write(keys: dict[str, str]) -> None:
    own_files.write(config.saved_keys_file(), tomlkit.dumps(keys))
