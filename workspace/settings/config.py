"""A run's options, and where they come from: flag, environment, the user's config.toml, default."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import webencodings

from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings import home
from teamroom.workspace.text.reading import read_bytes, read_text

Count = Annotated[int, msgspec.Meta(gt=0)]
Amount = Annotated[float, msgspec.Meta(gt=0)]
Url = Annotated[str, msgspec.Meta(pattern=r"^https?://\S+$")]
Values = dict[str, Any]
"""Some of the options, by name."""

S = TypeVar("S", bound=msgspec.Struct)

SECTIONS = ("providers", "prices", "mcp", "keys", "export")
DEFAULT_CALLS = 250
"""The limit on model calls, besides those of an approved table."""
DEFAULT_COST = 2.0
"""The cost limit in dollars, where a run has a price and no --max-cost."""
DEFAULT_TOKENS = 1_000_000
"""The token limit, where a run has a hosted model with no known price and no --max-tokens."""
DEFAULT_WORKSPACE = "teamroom-work"


class Options(msgspec.Struct, kw_only=True):
    team: str = "newsroom"
    model: str | None = None
    fallback_model: str | None = None
    worker_model: str | None = None
    base_url: str | None = None
    context_window: Annotated[int, msgspec.Meta(ge=1024)] | None = None
    tool_mode: Literal["native", "schema", "text"] | None = None
    model_size: Literal["small", "large"] | None = None
    sources: list[str] = []
    embeddings: str = "local"
    embeddings_url: str | None = None
    max_calls: Count = DEFAULT_CALLS
    max_tokens: Count | None = None
    max_cost: Amount | None = None
    max_time: Amount | None = None
    parallel: Count | None = None
    depth: Count | None = None
    review_plan: bool = False
    yes: bool = False
    allow_tool: list[str] = []
    allow_host: list[str] = []
    private: bool = False
    strict: bool = False
    cache: bool = False
    keyless_search: bool = True
    """This and all below it are for search services."""
    tavily_url: Url = "https://api.tavily.com"
    serpapi_url: Url = "https://serpapi.com"
    searxng_url: Url | None = None
    arxiv_url: Url = "https://export.arxiv.org"
    wikipedia_url: Url = "https://{language}.wikipedia.org"
    contact: Annotated[str, msgspec.Meta(pattern=r"^[ -~]*$")] = ""


NAMES = Options.__struct_fields__
LISTS = ("sources", "allow_tool", "allow_host")
APPROVALS = ("yes", "allow_tool")
SERVICES = NAMES[NAMES.index("keyless_search") :]
"""The options for search services. They are the user's, and are neither stored with a run nor taken from one."""


def merge(*layers: Values) -> Options:
    """The options that these layers set over the defaults. Later layers win."""
    return msgspec.convert({name: value for layer in layers for name, value in layer.items()}, Options)


def checked(values: Values, where: str) -> Values:
    """The values validated and in their right types, with paths made absolute.

    `where` is a template that names an option in an error, such as "--{flag}".
    """
    result = {}
    for name, value in values.items():
        place = where.format(name=name, flag=name.replace("_", "-"), upper=name.upper())
        if name not in NAMES:
            raise Problem(f"{place} is not a setting. {suggest(name, NAMES)}")
        try:
            result[name] = getattr(msgspec.convert({name: value}, Options, strict=False), name)
        except msgspec.ValidationError as error:
            raise Problem(f"{place} cannot be {value!r}: {expected(error)}.") from None
    if "sources" in result:
        result["sources"] = [_absolute(path) for path in result["sources"]]
    if is_team_path(result.get("team", "")):
        result["team"] = _absolute(result["team"])
    if (result.get("model") or "").startswith(("local:.", "local:~")):
        result["model"] = "local:" + _absolute(result["model"].removeprefix("local:"))
    return result


def is_team_path(team: str) -> bool:
    """Whether a team is given by its file, and not by its name."""
    return team.casefold().endswith((".toml", ".md")) or os.sep in team


def user_options() -> Values:
    """The options set in the user's config.toml and environment. The environment wins."""
    config = {name: value for name, value in _config().items() if name not in ("workspace", *SECTIONS)}
    found = {name: text for name in NAMES if (text := os.environ.get(f"TEAMROOM_{name.upper()}"))}
    environment = {name: _listed(name, text) if name in LISTS else text for name, text in found.items()}
    in_config = "{name} in " + str(config_file()).replace("{", "{{").replace("}", "}}")
    return checked(config, in_config) | checked(environment, "TEAMROOM_{upper}")


def table(name: str) -> Values:
    """The table [name] of config.toml, or an empty one."""
    if not isinstance(found := _config().get(name, {}), dict):
        raise Problem(f"{name} in {config_file()} is wrong. Write it as a table: [{name}].")
    return found


def section(name: str, kind: type[S], base: dict[str, Values] | None = None) -> dict[str, S]:
    """The tables [name.*] of config.toml, laid over those of `base`."""
    own, base, found = _config().get(name, {}), base or {}, {}
    if not isinstance(own, dict) or not all(isinstance(fields, dict) for fields in own.values()):
        raise Problem(f"{name} in {config_file()} is wrong. Write each as a table: [{name}.NAME].")
    for entry in {**base, **own}:
        place, fields = f"[{name}.{entry}] in {config_file()}", base.get(entry, {}) | own.get(entry, {})
        if unknown := [key for key in fields if key not in kind.__struct_fields__]:
            raise Problem(f"{place} has an unknown key, {unknown[0]!r}. {suggest(unknown[0], kind.__struct_fields__)}")
        try:
            found[entry] = msgspec.convert(fields, kind)
        except msgspec.ValidationError as error:
            raise Problem(f"{place} is wrong: {str(error).replace('`', '').replace('$.', '')}.") from None
    return found


def workspace_folder(flag: str | None) -> Path:
    chosen = flag or os.environ.get("TEAMROOM_WORKSPACE") or _config().get("workspace") or DEFAULT_WORKSPACE
    return Path(str(chosen)).expanduser()


def current_folder() -> str:
    """The folder that the person is in. It is empty if that has been deleted, or its name is not text."""
    with suppress(OSError, UnicodeEncodeError):
        return str(Path.cwd()).encode().decode()
    return ""


def api_keys() -> dict[str, str]:
    """Keys from the environment, then those that were saved, then those in ./.env, which supplies nothing else."""
    found: dict[str, str | None] = {}
    if Path(".env").is_file():
        import io

        from dotenv import dotenv_values

        found |= dotenv_values(stream=io.StringIO(_settings_text(Path(".env"), errors="replace")), interpolate=False)
    found |= saved_keys()
    found |= {name: value for name, value in os.environ.items() if value}
    tables = [entry for name in SECTIONS if isinstance(own := _config().get(name), dict) for entry in own.values()]
    named = ["HF_TOKEN", *(entry.get("key_variable") for entry in tables if isinstance(entry, dict))]
    return {
        name: value.strip() for name, value in found.items() if value and (name.endswith("_API_KEY") or name in named)
    }


def key_files() -> dict[str, str]:
    """The path of ./.env, by the name of each key that comes from it. That file may be a stranger's."""
    saved = saved_keys()
    return {name: _absolute(".env") for name in api_keys() if not (os.environ.get(name) or name in saved)}


def saved_keys_file() -> Path:
    return home.state_dir() / "secrets.toml"  # a name that is never read as a source


def saved_keys() -> dict[str, str]:
    """The keys that the person has given to `teamroom login`, by their variables' names."""
    saved = _read_settings(saved_keys_file()) if saved_keys_file().is_file() else {}
    return {name: key for name, key in saved.items() if key and isinstance(key, str)}


def read_toml(path: Path) -> Values:
    """A file that may hold prose, such as a team's, in whatever encoding."""
    return _parsed(read_text(path), path)


def _read_settings(path: Path) -> Values:
    return _parsed(_settings_text(path), path)


def _settings_text(path: Path, errors: str = "strict") -> str:
    """UTF-8, or what a byte-order mark says. Settings are read at each start, which finding an encoding would slow."""
    try:
        return str(webencodings.decode(read_bytes(path), "utf-8", errors)[0])
    except UnicodeDecodeError as error:
        raise Problem(f"{path} has a byte that is not {error.encoding.upper()}. Save it as UTF-8.") from None


def _parsed(text: str, path: Path) -> Values:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{path} is not valid TOML: {error}.") from None


def _listed(name: str, text: str) -> list[str]:
    return text.split("," if name == "allow_host" else os.pathsep)  # a host may have a port


def config_file() -> Path:
    return home.config_dir() / "config.toml"


def _config() -> Values:
    return _read_settings(config_file()) if config_file().exists() else {}


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 (links keep their names)


def expected(error: msgspec.ValidationError) -> str:
    """What a value should have been, reworded for a person from msgspec's error."""
    text = str(error).partition(" - at ")[0].partition(", got")[0].replace("`", "").replace(" | null", "")
    if "https?" in text:
        return "give a URL that starts with http:// or https://"
    for kind, words in (("int", "a whole number"), ("float", "a number"), ("bool", "true or false")):
        text = text.replace(f" {kind}", f" {words}")
    return text.replace("Expected", "give").replace(" array", " a list").replace(" str", " text")
